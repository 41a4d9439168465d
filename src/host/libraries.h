/* The shared libraries that a program on this machine would get. */
#ifndef HOST_LIBRARIES_H
#define HOST_LIBRARIES_H

#include "catalog/release.h"

/* Every path that the dynamic linker would accept for `name`, best first. */
struct strings host_find_libraries(const char *name);
const char *host_find_library(const char *name); /* the best, or NULL */

/* The paths that the dynamic linker tries for `name` after run paths and variables.
 * host_system_library returns the first that holds a library for this machine, or NULL. */
struct strings host_system_candidates(const char *name);
const char *host_system_library(const char *name);

/* Where conda and wheels put libraries below a prefix. */
const char *host_library_folder(const char *prefix);

/* The highest of `versions` that has the same prefix as `wanted`, such as GLIBC_; or NULL. */
const char *host_newest_version(const struct strings *versions, const char *wanted);

/* "2.36", or NULL. */
const char *host_glibc(void);

/* For a runtime with the trait needs_sdk: adds SDKROOT if this target has an SDK, unless the user
 * has set it. */
void host_add_sdk_variable(struct strings *variables);

/* Fails with ERR_CHECK if the machine lacks a library or symbol version that the release needs. */
bool host_meets(const struct release *release, struct err *e);

#endif
