/* Finding a Python interpreter, or getting one. Each is asked for its version before it counts. */
#ifndef PYTHON_INTERPRETER_H
#define PYTHON_INTERPRETER_H

#include "host/python.h"
#include "python/python_spec.h"

/* Looks on PATH, in the runner's tool cache, among uv's, and in `store`, and changes nothing. Fails
 * with ERR_DOWNLOAD if there is none. */
bool interpreter_find(const struct python_spec *spec, const char *store, struct python *out,
                      struct err *e);

/* The same, but then has uv install one, or else conda, in `store`. Hold that folder's lock. */
bool interpreter_get(const struct python_spec *spec, const char *store, bool offline,
                     struct python *out, struct err *e);

/* Whether an interpreter is one that `spec` asks for. */
bool interpreter_fits(const struct python_spec *spec, const struct python *python);

#endif
