/* A Python version, as setup-python, tox and uv spell it. */
#ifndef PYTHON_PYTHON_SPEC_H
#define PYTHON_PYTHON_SPEC_H

#include "base/err.h"
#include "base/str.h"

struct python_spec {
    const char *name; /* "3.10", "3.x", "pypy3.10", "3.13t", ">=3.9 <3.12"; or the interpreter */
    const char *implementation; /* "cpython" or "pypy"; NULL if it names an interpreter */
    const char *version;        /* the prefix that a matching version has, such as "3.10" */
    struct strings bounds;      /* such as ">=3.9" */
    bool free_threaded;
};
LIST_TYPE(python_spec_list, const struct python_spec);

bool python_spec_parse(const char *word, struct python_spec *out, struct err *e);
/* Parses a list of versions, and drops repeats. */
bool python_spec_parse_list(const char *text, struct python_spec_list *out, struct err *e);

bool python_spec_allows(const struct python_spec *spec, const char *version);
/* Whether it leaves the minor version open, so that the newest should be taken. */
bool python_spec_is_open(const struct python_spec *spec);
/* The version as uv and conda take it. */
const char *python_spec_constraint(const struct python_spec *spec);

#endif
