/* Finds or installs a Python interpreter. Each candidate is run, to confirm its version. */
#ifndef PYTHON_INTERPRETER_H
#define PYTHON_INTERPRETER_H

#include "host/python.h"
#include "python/python_spec.h"

/* Looks on PATH, in the runner's tool cache, among uv's interpreters, and in `store`. It changes
 * nothing. Fails with ERR_DOWNLOAD if there is none. */
bool interpreter_find(const struct python_spec *spec, const char *store, struct python *out,
                      struct err *e);

/* The same, but if none is found, installs one with uv, or else with conda in `store`. The caller
 * must hold the lock on `store`. */
bool interpreter_get(const struct python_spec *spec, const char *store, bool offline,
                     struct python *out, struct err *e);

/* Whether an interpreter is one that `spec` asks for. */
bool interpreter_fits(const struct python_spec *spec, const struct python *python);

#endif
