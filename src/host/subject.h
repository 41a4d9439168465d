/* The subject is the program that a check or a diagnosis is about. This models its libraries, and
 * the ICD loader among them. */
#ifndef HOST_SUBJECT_H
#define HOST_SUBJECT_H

#include "host/linker.h"
#include "host/python.h"

struct subject {
    const char *program;         /* NULL for any program that links to OpenCL */
    const struct python *python; /* or NULL */
    struct process process;      /* as it is just before the loader opens its drivers */
    const struct module *loader; /* NULL if there is none; a fault then says why */
    struct strings prefixes;     /* environments that it belongs to, or that are active */
    struct strings preload;      /* what the probe must load to imitate it */
    struct strings opened;       /* the part of `preload` that a Python script's imports load */
    struct strings env;          /* the changes that the probe's environment needs to imitate it */
};

/* At most one of `program` and `python` is set. */
struct subject_request {
    const char *program, *python;
    struct strings imports; /* what a Python script imports first */
};

/* This runs a Python interpreter, but never any other program. */
bool subject_init(struct subject *subject, const struct catalog *catalog,
                  const struct subject_request *request, const struct strings *env, double timeout,
                  struct err *e);

bool subject_is_loader_name(const char *name);

#endif
