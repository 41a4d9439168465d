/* The shared libraries that a program on this machine would get. */
#ifndef HOST_LIBRARIES_H
#define HOST_LIBRARIES_H

#include "base/release.h"

#define LOADER_NAME "libOpenCL.so.1"

/* Every path that the dynamic linker would accept for `name`, best first. */
struct list host_find_libraries(const char *name);
const char *host_find_library(const char *name); /* the best, or NULL */

/* Fails with ERR_CHECK if the machine lacks a library or symbol version that the release needs. */
bool host_meets(const struct release *release, struct err *e);

#endif
