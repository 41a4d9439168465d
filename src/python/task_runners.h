/* tox, nox, hatch and sudo, which can drop variables before they start a command. */
#ifndef PYTHON_TASK_RUNNERS_H
#define PYTHON_TASK_RUNNERS_H

#include "base/str.h"

/* Passes the variables `names` through whichever of these tools the command may use. It adds to
 * `env`, and may add an option to `command`. Returns a warning for each tool that may still drop
 * them. */
struct strings task_runners_hand_on(const struct strings *names, struct strings *command,
                                    struct strings *env);

/* The variables that one of these tools, as an ancestor of this process, has dropped. */
struct task_runner_loss {
    const char *tool;   /* NULL if there is none, or the system does not tell */
    struct strings env; /* "NAME=value": variables that the tool had, and we lack */
    const char *before, *between, *after; /* the fix: text to put around and between the names */
};
struct task_runner_loss task_runners_loss(void);

#endif
