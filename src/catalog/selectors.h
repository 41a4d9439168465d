/* Selectors: the variables that make a client library, such as pyopencl, choose one OpenCL
 * platform. */
#ifndef CATALOG_SELECTORS_H
#define CATALOG_SELECTORS_H

#include "base/str.h"

struct selector {
    const char *client;
    const char *names;  /* the variables that we set, separated by spaces */
    const char *rivals; /* other variables by which a user can choose this client's device */
    const char *before, *after; /* the value's text before and after the platform's name */
    bool by_version;            /* use the pattern for the platform's version instead of its name */
    const char *after_gpu;      /* replaces `after` for a device that imitates a GPU; or NULL */
};

enum { SELECT_PYOPENCL, SELECT_OPENCV, SELECT_SYCL, SELECTOR_COUNT };
extern const struct selector SELECTORS[SELECTOR_COUNT];

struct selected {
    const char *platform;
    const char *version; /* the trait platform_version, or NULL */
    bool is_gpu;
};

/* "NAME=value" for each of the selector's `names`. If `selected` lacks the platform or version that
 * the selector needs, the values are empty, and select nothing. */
struct strings selector_variables(const struct selector *selector, struct selected selected);
/* Every variable that chooses this client's device: `names` and `rivals`. */
struct strings selector_choosers(const struct selector *selector);

#endif
