/* A transfer that does not block is held back by a user event, its gate, until the program waits
 * for it or for something after it. So a program that looks too early sees the old data every time,
 * and one that waits sees no difference.
 *
 * A program can also wait in ways that we do not see. So a gate opens by itself soon after a flush,
 * and in the end with no flush too. */
#ifndef GUEST_LAYER_ORDERING_GATES_H
#define GUEST_LAYER_ORDERING_GATES_H

#include "guest/layer/objects.h"

/* One call that enqueues a command, or that waits for a whole queue. */
struct command {
    cl_command_queue queue;
    cl_uint num_events; /* pass these two on as gates_begin leaves them */
    const cl_event *wait_list;
    cl_event *event;
    bool blocks, reaches_host;

    struct object *object;
    cl_event gate, *gated_list;
};

void gates_begin(struct command *command);
/* Gives `status`. */
cl_int gates_end(struct command *command, cl_int status);

/* Opens all that an event can be behind. */
void gates_open_event(cl_event event);
/* Opens the queue's gates: at once, or with `later` after a moment. */
void gates_flush(cl_command_queue handle, bool later);

/* From now on nothing is held back. */
void gates_give_up(void);
bool gates_have_given_up(void);

#endif
