/* Conditions are what a process inherits from its caller besides variables: resource limits, the
 * umask and ignored signals. We change some of them for our own work, and restore the caller's
 * values for the user's command and for the probe. Windows has no such conditions. */
#ifndef OS_CONDITIONS_H
#define OS_CONDITIONS_H

#include "base/str.h"

struct condition {
    const char *name;    /* "stack", as in reports */
    const char *value;   /* "8388608", "unlimited", "022" or "ignored" */
    const char *title;   /* "RLIMIT_STACK (ulimit -s)" */
    const char *meaning; /* "the limit on the stack, RLIMIT_STACK (ulimit -s), is 65536 bytes" */
    const char *fix;     /* a shell command that gives the usual value */
    bool unusual;        /* this value could break a program that works with the usual one */
    bool tight;          /* this value is known to break some runtime */
    bool can_reset;      /* this process may give a child the usual value */
};
LIST_TYPE(condition_list, const struct condition);

/* Saves the caller's conditions, and sets ours. sys_init calls it. */
void conditions_init(void);
struct condition_list conditions_of_caller(void);
/* The names of the caller's conditions that are unusual, and that we can reset. */
struct strings conditions_resettable(void);

/* Restores the caller's conditions in this process, except that those named in `reset` get their
 * usual value. Safe between fork and exec. */
void conditions_restore(const struct strings *reset);
/* Raises our own limits on file size, open files and processes, so that we can start the probe even
 * if the caller's limits are low. */
void conditions_relax(void);
/* Replaces the saved value of one of the caller's limits, so that children get `value`. False if
 * there is no such limit, or `value` is malformed or above the hard limit. */
bool conditions_imitate(const char *name, const char *value);
/* Whether the main thread's stack is too small for our own work. */
bool conditions_lack_stack(void);

#endif
