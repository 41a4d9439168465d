/* Finding a Python interpreter, or getting one. */
#ifndef REPLAY_INTERPRETER_H
#define REPLAY_INTERPRETER_H

#include "host/python.h"
#include "replay/python_spec.h"

/* It looks on PATH and in the runner's tool cache, and then asks uv and conda. `store` is where
 * conda may put one, or NULL. Not safe to call for one version from two threads. */
bool interpreter_find(const struct python_spec *spec, const char *store, bool offline,
                      struct python *out, struct err *e);

#endif
