/* A gate is a user event that we add to the wait list of a non-blocking transfer. It holds the
 * transfer back until the program waits for it, or for a later command. So a program that reads its
 * results too early sees the old data every time, and one that waits sees no difference.
 *
 * A program can also wait in ways that we cannot see. So a gate opens by itself soon after a flush,
 * or after a longer time with no flush. */
#ifndef GUEST_LAYER_ORDERING_GATES_H
#define GUEST_LAYER_ORDERING_GATES_H

#include "guest/layer/objects.h"

/* One call that enqueues a command, or that waits for a whole queue. */
struct command {
    cl_command_queue queue;
    cl_uint num_events; /* gates_begin may change this and `wait_list`; pass on the new values */
    const cl_event *wait_list;
    cl_event *event;
    bool blocks, reaches_host;

    struct object *object;
    cl_event gate, *gated_list;
};

void gates_begin(struct command *command);
/* Returns `status`. */
cl_int gates_end(struct command *command, cl_int status);

/* Opens every gate that the event may be waiting for. */
void gates_open_event(cl_event event);
/* Opens the queue's gates now, or after a short delay if `later` is true. */
void gates_flush(cl_command_queue handle, bool later);

/* Opens all gates, and holds nothing back from now on. */
void gates_give_up(void);
bool gates_have_given_up(void);

#endif
