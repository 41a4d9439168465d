/* An add-on may be of no use without others, which then come with it. */
#ifndef CATALOG_REQUIRES_H
#define CATALOG_REQUIRES_H

#include "catalog/catalog.h"

/* The same requests, each after those that it requires, and with the parts of one add-on joined.
 * A request that nobody has named says what it was `brought_by`. */
bool requires_complete(const struct catalog *catalog, const struct request_list *requests,
                       struct request_list *out, struct err *e);

/* The version of `other` that an add-on requires, which is "" for any; NULL if it does not. */
const char *requires_version(const struct runtime *addon, const char *other);

#endif
