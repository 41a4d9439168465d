/* A driver that someone else installed, as a tree of ours. The tree holds only what that driver
 * lacks to be self-contained, so it is wired, listed and removed like any other. */
#ifndef APP_ADOPT_H
#define APP_ADOPT_H

#include "app/acquire.h"
#include "app/environment.h"

/* Its prefix, which may be NULL, is searched for libraries that the driver misses, and for a
 * loader. Hold the root's lock. */
bool adopt_driver(const struct app *app, const struct store *store,
                  const struct found_runtime *found, struct acquired *out, struct err *e);

#endif
