/* Changes to the environment: lists of "NAME=value", or of "NAME" to remove one. */
#ifndef PLAN_VARIABLES_H
#define PLAN_VARIABLES_H

#include "catalog/selectors.h"
#include "state/view.h"

/* This variable lists the selectors (catalog/selectors.h) that we set, as "NAME=value;NAME=value".
 * A selector whose value differs from that was set by the user. */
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

/* Turns off pyopencl's own cache, which misses changes to some headers, and would keep builds from
 * reaching our cache. */
#define NO_PYTHON_CACHE "PYOPENCL_NO_CACHE=1"
/* Adds the variables for --kernel-cache. */
void variables_add_kernel_cache(const struct machine *machine, struct strings *changes,
                                const char *folder);

/* Puts the tree's linker on PATH, if the runtime may fail to find it and the machine has no
 * `ld`. */
void variables_add_linker(const struct machine *machine, struct strings *changes,
                          const struct wired *driver);

/* Lets CMake, pkg-config, compilers and shells find what an add-on holds. */
void variables_add_addon(const struct machine *machine, struct strings *changes,
                         const struct wired *addon, const struct wired_list *drivers);

/* Points the selectors at a platform, and records that we set them. If the user has chosen a
 * client's device, we keep the user's variables and add none for that client. The selectors that we
 * set for it earlier are then removed if `can_remove` is set. With a NULL platform, all our earlier
 * selectors are removed. */
void variables_select(const struct machine *machine, struct strings *changes,
                      struct selected selected, bool can_remove);

/* Whether SELECTOR_RECORD's value, which may be NULL, says that we gave a selector this value. */
bool variables_is_our_selector(const char *record, const char *name, const char *value);

/* Whether a change only selects among devices that programs see without it. */
bool variables_is_selector(const char *change);

#endif
