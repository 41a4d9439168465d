/* The variables that make the libraries above OpenCL choose one platform. */
#ifndef CATALOG_SELECTORS_H
#define CATALOG_SELECTORS_H

#include "base/str.h"

struct selector {
    const char *client;
    const char *names;          /* the variables that we set, between spaces */
    const char *rivals;         /* and others by which a user chooses for this client */
    const char *before, *after; /* around the platform's name */
    bool is_pattern;            /* that name is read as a regular expression */
};

enum { SELECT_PYOPENCL, SELECT_OPENCV, SELECT_SYCL, SELECTOR_COUNT };
extern const struct selector SELECTORS[SELECTOR_COUNT];

/* "NAME=value" for each of its names. An empty platform gives empty values, which select nothing.
 */
struct strings selector_variables(const struct selector *selector, const char *platform);
/* Its names and their rivals. */
struct strings selector_choosers(const struct selector *selector);

#endif
