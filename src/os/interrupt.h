/* Ctrl-C and other requests to end. One that comes during a hold makes downloads, children and
 * waits fail, so that the usual error paths clean up; the process then ends as it was asked to.
 * A second request ends it at once. */
#ifndef OS_INTERRUPT_H
#define OS_INTERRUPT_H

#include "base/err.h"

/* They nest. The last release does not return if a request has come. */
void interrupt_hold(void);
void interrupt_release(void);

bool interrupt_pending(void);

/* False, with an error that nothing retries, if a request has come. */
static inline bool interrupt_absent(struct err *e)
{
    return !interrupt_pending() || err_set(e, ERR_DISK, "interrupted");
}

#endif
