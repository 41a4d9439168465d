/* Child processes. They get argument vectors and deadlines, never a shell. */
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
    bool steady;    /* run even after an interrupt, because cleaning up needs this child */
    bool split;     /* keep stdout apart from stderr */
    struct log_file *log_file; /* gets what would go to `log`, as it comes; or NULL */
    bool as_caller;            /* give it the caller's limits (os/conditions.h), not ours */
    struct strings reset;      /* with `as_caller`: the limits that get their usual value instead */
    const atomic_bool *stop;   /* or NULL; once it is set, the child is killed as at the deadline */

    int status;         /* the exit status, or -1 */
    const char *signal; /* the signal or exception that ended it, or NULL */
    bool timed_out;
    const char *output; /* stdout, if split */
    const char *log;    /* the rest of what it printed */
};

void proc_args(struct proc *proc, ...) __attribute__((sentinel));

/* False only if the program could not be started, or an interrupt came. Safe to call from several
 * threads. */
bool proc_run(struct proc *proc, struct err *e);

/* Runs the user's command on our own terminal, passes signals on to it, waits for it, and sets
 * `status`. If the command cannot be started, the status is 126 or 127, as from a shell. */
bool proc_hand_over(struct proc *proc, int *status, struct err *e);
/* These interpret that status. They also recognise a signal that a shell has reported as 128 plus
 * its number. */
bool proc_has_crashed(int status); /* as by a bad memory access */
bool proc_was_interrupted(int status);
/* If a signal ended the user's command, ends this process by the same signal. Call it after
 * cleaning up. */
void proc_end_like_command(void);

/* Windows only: starts a program that outlives us. */
bool proc_detach(const struct proc *proc, struct err *e);

/* The "NAME=value" entries of `current` once `changes` are applied, as for struct proc's `env`. */
struct strings proc_environment(const struct strings *current, const struct strings *changes);

/* A variable's value in our environment once `changes` are applied: NULL if it is unset, and "" if
 * it is empty. */
const char *proc_variable(const struct strings *changes, const char *name);

struct ancestor {
    unsigned long id;
    struct strings argv, env; /* as it was started; empty if this user may not see them */
};
/* Replaces `process` with its parent. False if it has none, or the system has no /proc. */
bool proc_parent(struct ancestor *process);

/* The program's path from PATH, or NULL. */
const char *proc_find(const char *name);

/* micromamba, conda or mamba, or NULL. */
const char *proc_find_conda(void);

#endif
