/* An add-on may require other add-ons, which are then installed with it. */
#ifndef CATALOG_REQUIRES_H
#define CATALOG_REQUIRES_H

#include "catalog/catalog.h"

/* Adds the add-ons that `requests` require, each before the one that requires it, and merges the
 * requests for parts of one add-on. An added request has `brought_by` set. */
bool requires_complete(const struct catalog *catalog, const struct request_list *requests,
                       struct request_list *out, struct err *e);

/* The version of `other` that `addon` requires: "" for any version, and NULL if it does not require
 * `other`. */
const char *requires_version(const struct runtime *addon, const char *other);

#endif
