/* The simulator on which --sanitize replays launches. It is a tree like any other, but only the
 * layer is told of it. */
#ifndef RESOLVE_SIMULATOR_H
#define RESOLVE_SIMULATOR_H

#include "resolve/release.h"

/* A copy of `resolver` for getting the simulator. It ignores --url, and needs no loader. */
struct resolver simulator_resolver(const struct resolver *resolver);

/* The simulator that --sanitize needs for `runtime`. NULL if `runtime` is a simulator itself. Also
 * NULL, with a warning, if the target has none. */
const struct runtime *simulator_for(const struct resolver *resolver, const struct runtime *runtime);

/* Adds to the error `e` that --sanitize needs this simulator. Returns false. */
bool simulator_is_missing(const struct runtime *simulator, struct err *e);

#endif
