/* Tracks the launches that have not ended, so that a broken guard or a crash can be blamed on those
 * that were running. */
#ifndef GUEST_LAYER_SANITIZE_WATCH_H
#define GUEST_LAYER_SANITIZE_WATCH_H

#include "guest/layer/sanitize/guards.h"
#include "guest/layer/sanitize/snapshot.h"

/* Call it before the launch is enqueued, since the kernel may crash at once. It takes ownership of
 * the snapshot, which may be NULL. */
struct launch *watch_begin(struct sample *sample, const struct kernel_state *kernel,
                           struct snapshot *snapshot);
/* Takes ownership of one reference to the launch's event. Pass NULL if the launch was refused. */
void watch_until(struct launch *launch, cl_event event);

/* Makes sure that a fault in a fence reaches us. */
void watch_faults(void);
/* Checks all of the guard's canaries. */
void watch_check(struct guard *guard);
/* Checks the guards of each launch that has run, without waiting for the runtime to call back. */
void watch_catch_up(void);

#endif
