/* Changes to the environment: lists of "NAME=value", or of "NAME" to remove one. */
#ifndef WIRE_VARIABLES_H
#define WIRE_VARIABLES_H

#include "base/str.h"

/* Puts `folder` last in a list of folders, unless it is there already. */
void variables_append(struct strings *changes, const char *name, const char *folder);

/* Lets CMake, pkg-config and compilers find the include/ and lib/ below `prefix`. */
void variables_add_build_folders(struct strings *changes, const char *prefix);

/* Points the device selectors at a platform, and records that they are ours. A selector of the
 * user's is never changed, and gets no new rival. `can_remove` lets rivals of ours be removed, as
 * does a NULL platform. */
void variables_select(struct strings *changes, const char *platform, bool can_remove);

/* The same if we have set any. With no platform it empties them: a job cannot unset a variable. */
void variables_reselect(struct strings *changes, const char *platform);

/* Whether, after some changes, that selector has the value that we gave it. */
bool variables_is_our_selector(const struct strings *changes, const char *name);

/* Whether a change only selects among devices that programs see without it. */
bool variables_is_selector(const char *change);

#endif
