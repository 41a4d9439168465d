/* Interrupts: Ctrl-C and other requests to end. Between interrupt_hold and interrupt_release, an
 * interrupt makes downloads, child processes and waits fail, so that the usual error paths clean
 * up. The process then ends as it was asked to. A second interrupt ends it at once. */
#ifndef OS_INTERRUPT_H
#define OS_INTERRUPT_H

#include "base/err.h"

/* Holds nest. If an interrupt has come, the last release ends the process. */
void interrupt_hold(void);
void interrupt_release(void);

bool interrupt_pending(void);

/* False if an interrupt has come, with an error of a kind that is never retried. */
static inline bool interrupt_absent(struct err *e)
{
    return !interrupt_pending() || err_set(e, ERR_DISK, "interrupted");
}

#endif
