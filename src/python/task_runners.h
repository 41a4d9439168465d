/* tox, nox, hatch and sudo, which can drop variables before they start a command. */
#ifndef PYTHON_TASK_RUNNERS_H
#define PYTHON_TASK_RUNNERS_H

#include "base/str.h"

/* Hands variables on through whichever of these tools the command may use. It adds to `env`, and
 * may add an option to `command`. Gives a warning for each tool that it cannot help. */
struct strings task_runners_hand_on(const struct strings *names, struct strings *command,
                                    struct strings *env);

/* Such a tool among this process's ancestors. */
struct task_runner_loss {
    const char *tool;                     /* NULL if there is none, or the system does not tell */
    struct strings env;                   /* "NAME=value": what it was started with, and we lack */
    const char *before, *between, *after; /* its fix: these go around and between the names */
};
struct task_runner_loss task_runners_loss(void);

#endif
