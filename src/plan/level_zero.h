/* The variables that give programs a Level Zero loader, and our driver. */
#ifndef PLAN_LEVEL_ZERO_H
#define PLAN_LEVEL_ZERO_H

#include "state/state.h"

/* Sets ZEL_LIBRARY_PATH to the loader's folder, for SYCL's newer adapters. An existing value is
 * replaced only if it is within `root`. */
void level_zero_name_loader(const struct machine *machine, struct strings *changes,
                            const char *loader, const char *root);

/* Sets the variables that select the add-on's Level Zero loader, and that list our driver after the
 * machine's drivers. `runtime` may be NULL. */
void level_zero_add_device(const struct machine *machine, struct strings *changes,
                           const struct wired *addon, const struct wired *runtime);

#endif
