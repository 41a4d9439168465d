/* The simulator on which --sanitize replays launches. It is a tree like any other, but only the
 * layer is told of it. */
#ifndef RESOLVE_SIMULATOR_H
#define RESOLVE_SIMULATOR_H

#include "resolve/release.h"

/* The same resolver for the simulator, which --url does not give and which needs no loader. */
struct resolver simulator_resolver(const struct resolver *resolver);

/* The simulator that must go with a runtime. NULL if the runtime is one itself, or if the target
 * has none, which is a warning. */
const struct runtime *simulator_for(const struct resolver *resolver, const struct runtime *runtime);

/* Says, in a failure to get it, why it was wanted. It evaluates to false. */
bool simulator_is_missing(const struct runtime *simulator, struct err *e);

#endif
