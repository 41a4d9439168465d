/* Changes to the environment: lists of "NAME=value", or of "NAME" to remove one. */
#ifndef PLAN_VARIABLES_H
#define PLAN_VARIABLES_H

#include "catalog/selectors.h"
#include "state/view.h"

/* Lists the selectors whose values we set, as "NAME=value;NAME=value". A selector that no longer
 * has that value is the user's. */
#define SELECTOR_RECORD "OCL_SETUP_SELECTORS"

/* The last value that `changes` gives a variable, or NULL. */
const char *variables_value(const struct strings *changes, const char *name);

/* Puts `folder` last in a list of folders, unless it is there already. */
void variables_append(const struct machine *machine, struct strings *changes, const char *name,
                      const char *folder);
void variables_prepend(const struct machine *machine, struct strings *changes, const char *name,
                       const char *folder);

/* Sets OCL_ICD_VENDORS to a folder, in the form that this machine's loaders take. */
void variables_set_vendors(const struct machine *machine, struct strings *changes,
                           const char *folder);

/* Adds what a runtime needs to show its device, but never over the user's own value. */
void variables_add_needed(const struct machine *machine, struct strings *changes,
                          const struct strings *needed);

/* pyopencl's own cache overlooks some headers, and would hide builds from ours. */
#define NO_PYTHON_CACHE "PYOPENCL_NO_CACHE=1"
/* Adds those of --kernel-cache. */
void variables_add_kernel_cache(const struct machine *machine, struct strings *changes,
                                const char *folder);

/* Where a runtime may miss the linker in its tree and the machine has none, puts that on PATH. */
void variables_add_linker(const struct machine *machine, struct strings *changes,
                          const struct wired *driver);

/* Lets CMake, pkg-config, compilers and shells find what an add-on holds. */
void variables_add_addon(const struct machine *machine, struct strings *changes,
                         const struct wired *addon, const struct wired_list *drivers);

/* Points the device selectors at a platform, and records that they are ours. For a client whose
 * selector the user has set, we change none of theirs and add none of ours. With `can_remove`, or a
 * NULL platform, those that we set earlier are then removed. */
void variables_select(const struct machine *machine, struct strings *changes,
                      struct selected selected, bool can_remove);

/* Whether SELECTOR_RECORD's value, which may be NULL, says that we gave a selector this value. */
bool variables_is_our_selector(const char *record, const char *name, const char *value);

/* Whether a change only selects among devices that programs see without it. */
bool variables_is_selector(const char *change);

#endif
