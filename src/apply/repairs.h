/* Making and undoing repairs (store/repairs.h). None writes into an existing file, which may be a
 * hard link into a package cache. Hold the lock of the root that records them. */
#ifndef APPLY_REPAIRS_H
#define APPLY_REPAIRS_H

#include "store/repairs.h"
#include "store/store.h"

bool repairs_make(const struct store *store, bool may_sudo, const struct repair *repair,
                  struct err *e);

/* Undoes all but the first `keep` of those that the root records. */
bool repairs_undo(const struct store *store, bool may_sudo, size_t keep, struct err *e);

#endif
