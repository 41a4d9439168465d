/* Finding the SYCL runtime, its adapters, and the Level Zero loader. Each looks in `prefixes`, then
 * where the dynamic linker would. */
#ifndef HOST_ONEAPI_H
#define HOST_ONEAPI_H

#include "base/str.h"

const char *oneapi_sycl_library(const struct strings *prefixes); /* or NULL */

/* The Unified Runtime adapters beside that library. */
struct strings oneapi_adapters(const char *sycl_library);

/* The SYCL compiler that a shell would find. All is NULL if there is none. */
struct compiler {
    const char *prefix, *c, *cxx;
    bool offloads; /* it has OpenMP's libraries for that */
};
/* `env` holds changes to our environment. */
struct compiler oneapi_compiler(const struct strings *env);

struct level_zero {
    const char *name; /* that programs will open */
    const char *rule; /* that chose the name: "option", "adapter" or "default" */
    const char *adapter;
    const char *loader; /* the file, or NULL if there is none */
};

/* `chosen` is the user's own name, or NULL. */
struct level_zero oneapi_level_zero(const char *chosen, const struct strings *prefixes);

#endif
