/* What a process inherits from its caller besides variables: resource limits, the file mode mask
 * and ignored signals. We change some for our own work. The user's command and the probe get the
 * caller's back. Windows has none. */
#ifndef OS_CONDITIONS_H
#define OS_CONDITIONS_H

#include "base/str.h"

struct condition {
    const char *name;    /* "stack", as in reports */
    const char *value;   /* "8388608", "unlimited", "022" or "ignored" */
    const char *title;   /* "RLIMIT_STACK (ulimit -s)" */
    const char *meaning; /* "the limit on the stack, RLIMIT_STACK (ulimit -s), is 65536 bytes" */
    const char *fix;     /* a shell command that gives the usual value */
    bool unusual;        /* it could break a program that works under the usual value */
    bool tight;          /* it is known to break some runtime */
    bool can_reset;      /* this process may give a child the usual value */
};
LIST_TYPE(condition_list, const struct condition);

/* Notes the caller's, and sets ours. sys_init calls it. */
void conditions_init(void);
struct condition_list conditions_of_caller(void);
/* The names of those that are unusual, and that we can reset. */
struct strings conditions_resettable(void);

/* Gives this process the caller's, but the usual value for those named. Safe between fork and exec.
 */
void conditions_restore(const struct strings *reset);
/* Raises our own limits on files and processes, so that we can still start a probe under them. */
void conditions_relax(void);
/* From now on the caller counts as having had this limit. False if we may not set it. */
bool conditions_imitate(const char *name, const char *value);
/* Whether the main thread's stack is too small for our own work. */
bool conditions_lack_stack(void);

#endif
