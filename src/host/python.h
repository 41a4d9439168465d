/* A Python environment, as its interpreter describes it. */
#ifndef HOST_PYTHON_H
#define HOST_PYTHON_H

#include "catalog/catalog.h"

struct python {
    const char *command; /* as the user would run it; a venv's is a link */
    const char *program; /* the file that runs */
    const char *version, *implementation;
    bool free_threaded;
    struct strings wheel_folders; /* where it may keep a wheel of pip */
    const char *site;             /* a folder whose .pth files it reads */
    struct strings prefixes;      /* where its installers put lib/ and Library/, its own first */
    const char *pyopencl, *dpctl; /* the packages' folders, or NULL */
    struct strings env;           /* "NAME=value": what its start-up code sets */
};

/* Runs the interpreter to fill in `out`, in our environment as changed by `env`. It imports no
 * installed package. With `catalog` NULL, `out->env` lacks the runtimes' own variables. */
bool python_ask(const struct catalog *catalog, const char *command, const struct strings *env,
                double timeout, struct python *out, struct err *e);

/* An object of "version", "prefix", "isolated", "packages" (names to versions) and "local" (the
 * packages that did not come from an index); or NULL. */
cJSON *python_inventory(const char *command, const struct strings *env, double timeout);

/* The libraries that importing these modules loads, roughly in order. Empty where the system does
 * not tell, or if an import fails. */
struct strings python_libraries(const struct python *python, const struct strings *modules,
                                const struct strings *env, double timeout);

/* The interpreter that a shell gets as `python`, else as `python3`; or NULL. */
const char *python_on_path(void);

/* The program that a user's word names: a path, or a name on PATH. NULL if there is none. */
const char *host_find_program(const char *word);

#endif
