/* The variables that give programs a Level Zero loader, and our driver. */
#ifndef PLAN_LEVEL_ZERO_H
#define PLAN_LEVEL_ZERO_H

#include "state/state.h"

/* For SYCL's newer adapters, which open the loader by its folder. It replaces only a folder that is
 * within `root`. */
void level_zero_name_loader(const struct machine *machine, struct strings *changes,
                            const char *loader, const char *root);

/* The add-on's own loader, and its driver after the machine's. `runtime` may be NULL. */
void level_zero_add_device(const struct machine *machine, struct strings *changes,
                           const struct wired *addon, const struct wired *runtime);

#endif
