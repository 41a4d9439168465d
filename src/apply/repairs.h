/* Making and undoing repairs (store/repairs.h). A file is always replaced and never written to,
 * since it may be a hard link into a package cache. Hold the lock of the root that records them. */
#ifndef APPLY_REPAIRS_H
#define APPLY_REPAIRS_H

#include "store/repairs.h"
#include "store/store.h"

bool repairs_make(const struct store *store, bool may_sudo, const struct repair *repair,
                  struct err *e);

/* Undoes the repairs that the root records, except the first `keep`. */
bool repairs_undo(const struct store *store, bool may_sudo, size_t keep, struct err *e);

#endif
