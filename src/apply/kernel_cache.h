/* Keeping the folder of --kernel-cache in order. Commands that use it hold a shared lock on it, and
 * sound entries are removed only while none does. */
#ifndef APPLY_KERNEL_CACHE_H
#define APPLY_KERNEL_CACHE_H

#include "base/events.h"
#include "plan/plan.h"

/* Carries out STEP_OPEN_KERNELS, and leaves the shared lock held. */
bool kernel_cache_open(const struct step *step, struct events *events, struct err *e);

/* Tidies a KERNELS_FOLDER that this process has done with. `slot` may be NULL. Gives its size. */
uint64_t kernel_cache_close(const char *folder, const char *slot, uint64_t limit,
                            struct events *events);

#endif
