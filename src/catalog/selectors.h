/* The variables that make the libraries above OpenCL choose one platform. */
#ifndef CATALOG_SELECTORS_H
#define CATALOG_SELECTORS_H

#include "base/str.h"

struct selector {
    const char *client;
    const char *names;          /* the variables that we set, between spaces */
    const char *rivals;         /* and others by which a user chooses for this client */
    const char *before, *after; /* around the platform's name */
    bool by_version;            /* or around the pattern for its version */
    const char *after_gpu;      /* replaces `after` for a device that is like a GPU; or NULL */
};

enum { SELECT_PYOPENCL, SELECT_OPENCV, SELECT_SYCL, SELECTOR_COUNT };
extern const struct selector SELECTORS[SELECTOR_COUNT];

struct selected {
    const char *platform;
    const char *version; /* the trait platform_version, or NULL */
    bool is_gpu;
};

/* "NAME=value" for each of its names. The values are empty, and select nothing, if what the
 * selector needs is empty or NULL. */
struct strings selector_variables(const struct selector *selector, struct selected selected);
/* Its names and their rivals. */
struct strings selector_choosers(const struct selector *selector);

#endif
