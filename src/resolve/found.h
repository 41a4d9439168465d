/* Makes a tree of ours for a driver that someone else installed, so that it is wired, listed and
 * removed like any other. The tree holds only what that driver lacks to be self-contained. */
#ifndef RESOLVE_FOUND_H
#define RESOLVE_FOUND_H

#include "plan/tree.h"

struct found_runtime {
    const struct runtime *runtime;
    const char *library;
    const char *prefix;  /* searched for the libraries that it misses, and for a loader; or NULL */
    const char *version; /* NULL if no package manager has recorded one */
};
LIST_TYPE(found_runtime_list, const struct found_runtime);

bool resolve_found(const struct found_runtime *found, const char *root, struct tree *out,
                   struct err *e);

#endif
