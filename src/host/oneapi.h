/* Finding the SYCL runtime, its adapters, and the Level Zero loader. Each function looks in
 * `prefixes`, then where the dynamic linker would. */
#ifndef HOST_ONEAPI_H
#define HOST_ONEAPI_H

#include "base/str.h"

const char *oneapi_sycl_library(const struct strings *prefixes); /* or NULL */

/* The Unified Runtime adapters beside that library. */
struct strings oneapi_adapters(const char *sycl_library);

/* The SYCL compiler that a shell would find. Every field is NULL if there is none. */
struct compiler {
    const char *prefix, *c, *cxx;
    bool offloads; /* it has the libraries for OpenMP offload */
};
/* `env` holds changes to our environment. */
struct compiler oneapi_compiler(const struct strings *env);

struct level_zero {
    const char *name; /* the library name that programs will open */
    const char *rule; /* what chose the name: "option", "adapter" or "default" */
    const char *adapter;
    const char *loader; /* the file, or NULL if there is none */
};

/* `chosen` is the name that the user gave with --level-zero-loader, or NULL. */
struct level_zero oneapi_level_zero(const char *chosen, const struct strings *prefixes);

#endif
