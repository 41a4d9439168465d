/* A command that was appended to a command list, and its translation into OpenCL commands. */
#ifndef GUEST_LEVEL_ZERO_COMMAND_H
#define GUEST_LEVEL_ZERO_COMMAND_H

#include "guest/level_zero/device.h"
#include "guest/level_zero/event.h"
#include "guest/level_zero/kernel.h"

enum command_kind {
    COMMAND_ORDER, /* it only waits and signals */
    COMMAND_LAUNCH,
    COMMAND_COPY,
    COMMAND_FILL,
    COMMAND_RESET,       /* resets the event `subject` */
    COMMAND_WRITE_TIME,  /* writes a global timestamp to `to` */
    COMMAND_WRITE_TIMES, /* writes the kernel timestamps of `subject` to `to` */
};

/* A command does not change once it is appended. */
struct command {
    atomic_uint references;
    enum command_kind kind;
    struct launch *launch;
    ze_event_handle_t subject;
    char *to;
    size_t size; /* of a fill, or of each row of a copy */
    union {
        struct {
            const char *from;
            size_t rows, slices, to_row, to_slice, from_row, from_slice;
        } copy;
        struct {
            size_t size;
            char bytes[LARGEST_PATTERN];
        } pattern;
    };
    ze_event_handle_t signal;
    uint32_t wait_count;
    ze_event_handle_t waits[];
};

/* The new command retains the events. */
struct command *command_new(enum command_kind kind, ze_event_handle_t signal, uint32_t wait_count,
                            const ze_event_handle_t *waits);
struct command *command_retain(struct command *command);
void command_release(struct command *command);

/* The caller must hold marks_lock. `*event` completes when the command does, and stays NULL if
 * nothing was enqueued. */
cl_int command_enqueue(struct command *command, cl_command_queue queue, cl_uint wait_count,
                       const cl_event *waits, cl_event *event);

#endif
