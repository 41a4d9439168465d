/* An add-on that builds programs, or that offers a device, needs a runtime to compute on. The
 * runtimes that it works with are its partners. */
#ifndef CATALOG_PARTNERS_H
#define CATALOG_PARTNERS_H

#include "base/events.h"
#include "catalog/catalog.h"

/* The requested add-on that is a compiler, or NULL. */
const struct runtime *partners_compiler(const struct request_list *requests);
/* The requested compiler, or else another requested add-on that has partners, or NULL. */
const struct runtime *partners_addon(const struct request_list *requests);

/* Returns `requests`, plus `auto` if an add-on needs a runtime and none is named. */
struct request_list partners_complete(const struct request_list *requests);
/* NULL if `runtime` is not a partner of `addon`. */
const struct partner *partners_find(const struct runtime *addon, const char *runtime);
bool partners_tested(const struct partner *partner, const char *version);
/* Puts each partner's best release first, so that a request with no version gets it. */
void partners_prefer(const struct catalog *catalog, const struct runtime *addon);
/* Fails if the requests name an add-on and runtimes, and none of those runtimes is its partner. */
bool partners_allow(const struct request_list *requests, struct err *e);
/* "NAME@VERSION or NAME@VERSION", with the best version of each. */
const char *partners_text(const struct runtime *addon);
/* Warns if `release` is a partner of `addon` in an untested version. `addon` may be NULL. */
void partners_warn(const struct runtime *addon, const struct release *release,
                   struct events *events);

#endif
