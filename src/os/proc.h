/* Child processes. They get vectors and deadlines, never a shell. */
#ifndef OS_PROC_H
#define OS_PROC_H

#include "base/err.h"

#include <stdatomic.h>

struct log_file;

struct proc {
    struct strings argv; /* the first is the program's path */
    struct strings env;  /* changes to our environment: "NAME=value" sets, "NAME" removes */
    const char *folder;
    const void *input;
    size_t input_size;
    double timeout; /* seconds; at the deadline the child and all that it started are killed */
    bool steady;    /* it runs even after an interrupt, since cleaning up needs it */
    bool split;     /* keep stdout apart from stderr */
    struct log_file *log_file; /* gets what would go to `log`, as it comes; or NULL */
    bool as_caller;            /* it gets the caller's conditions (os/conditions.h), not ours */
    struct strings reset;      /* but the usual value for these */
    const atomic_bool *stop;   /* or NULL; once it is set, the child is killed as at the deadline */

    int status;         /* the exit status, or -1 */
    const char *signal; /* what ended it, or NULL */
    bool timed_out;
    const char *output; /* stdout, if split */
    const char *log;    /* the rest of what it printed */
};

void proc_args(struct proc *proc, ...) __attribute__((sentinel));

/* False only if the program could not be started, or an interrupt came. Safe to call from several
 * threads. */
bool proc_run(struct proc *proc, struct err *e);

/* Runs the user's command on our own terminal. We pass signals on to it, wait for it, and give its
 * status. On failure the status is a shell's for that: 126 or 127. */
bool proc_hand_over(struct proc *proc, int *status, struct err *e);
/* What such a status says, also if a shell has passed it on. */
bool proc_has_crashed(int status); /* as of a bad access */
bool proc_was_interrupted(int status);
/* If a signal ended that command, ends this process by the same. Call it after cleaning up. */
void proc_end_like_command(void);

/* Windows only: starts a program that outlives us. */
bool proc_detach(const struct proc *proc, struct err *e);

/* "NAME=value" entries after a proc's changes. */
struct strings proc_environment(const struct strings *current, const struct strings *changes);

/* A variable's value after such changes: NULL if it is unset, and "" if it is empty. */
const char *proc_variable(const struct strings *changes, const char *name);

struct ancestor {
    unsigned long id;
    struct strings argv, env; /* as it was started; empty if this user may not see them */
};
/* Moves on to its parent. False if there is none, or the system has no /proc to tell. */
bool proc_parent(struct ancestor *process);

/* The program's path from PATH, or NULL. */
const char *proc_find(const char *name);

/* micromamba, conda or mamba, or NULL. */
const char *proc_find_conda(void);

#endif
