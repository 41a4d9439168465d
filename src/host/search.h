/* Looks for a library outside the dynamic linker's search path. Every search is bounded. */
#ifndef HOST_SEARCH_H
#define HOST_SEARCH_H

#include "catalog/catalog.h"

/* Libraries for this machine below `folder` whose names match a str_glob pattern, the nearest
 * first. It follows no link to a folder, except `folder` itself. */
struct strings host_search(const char *folder, const char *pattern);

/* A library of that name around the path `near`, in one of `prefixes`, or in the usual places for
 * software that no package manager knows; or NULL. */
const char *host_find_copy(const struct catalog *catalog, const char *name, const char *near,
                           const struct strings *prefixes);

/* Of several versions side by side, as in oneAPI's folders, the last in version order. */
const char *host_newest_copy(const struct strings *paths);

#endif
