/* The folder of --kernel-cache. The layer fills it, and keeps it within its limit. */
#ifndef APPLY_KERNEL_CACHE_H
#define APPLY_KERNEL_CACHE_H

#include "base/events.h"

/* Carries out STEP_OPEN_KERNELS. A folder that cannot be written is only worth a warning. */
void kernel_cache_open(const char *folder, struct events *events);

#endif
