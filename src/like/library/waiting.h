/* A transfer that does not block is held back, by a user event that we call its gate, until the
 * program waits for it or for something after it. So a program that looks too early sees the old
 * data every time, and one that waits sees no difference. */
#ifndef LIKE_LIBRARY_WAITING_H
#define LIKE_LIBRARY_WAITING_H

#include "like/library/api.h"

struct command {
    handle queue;
    uint32_t count;
    const handle *waits;
    handle *event;
    bool blocks;
    bool touches_host;
    uint32_t shown_type; /* what its event says that it is, if not the runtime's answer */
    handle gate, *gated_waits;
};

/* From a function's own parameters. */
#define COMMAND                                                                                    \
    {                                                                                              \
        queue, count, waits, .event = event                                                        \
    }
#define TRANSFER                                                                                   \
    {                                                                                              \
        queue, count, waits, event, blocking, .touches_host = true                                 \
    }

/* Calls the runtime with the queue, these arguments, each with a comma after it, and the waits. */
#define ENQUEUE(command, name, ...)                                                                \
    (command_begin(&(command)),                                                                    \
     command_end(&(command), real.name((command).queue, __VA_ARGS__(command).count,                \
                                       (command).waits, (command).event)))

void command_begin(struct command *command);
/* Gives `status`. */
int32_t command_end(struct command *command, int32_t status);

/* For a program that can wait in ways that we do not see. Nothing is held back from now on. */
void waiting_give_up(void);
bool waiting_sees_all(void);

#endif
