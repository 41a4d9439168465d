/* An add-on that builds programs, or that offers a device, needs a runtime: one of its partners. */
#ifndef CATALOG_PARTNERS_H
#define CATALOG_PARTNERS_H

#include "base/events.h"
#include "catalog/catalog.h"

/* The requested add-on that is a compiler, or NULL. */
const struct runtime *partners_compiler(const struct request_list *requests);
/* That one, or else another that has partners, or NULL. */
const struct runtime *partners_addon(const struct request_list *requests);

/* The same requests, and `auto` too if an add-on needs a runtime and none is named. */
struct request_list partners_complete(const struct request_list *requests);
/* NULL if that runtime is none of its partners. */
const struct partner *partners_find(const struct runtime *addon, const char *runtime);
bool partners_tested(const struct partner *partner, const char *version);
/* Puts each partner's best release first, so that a request with no version gets it. */
void partners_prefer(const struct catalog *catalog, const struct runtime *addon);
/* Fails if runtimes are requested, and none of them is a partner of the add-on that is. */
bool partners_allow(const struct request_list *requests, struct err *e);
/* "NAME@VERSION or NAME@VERSION", with the best version of each. */
const char *partners_text(const struct runtime *addon);
/* Warns of a partner in an untested version. `addon` may be NULL. */
void partners_warn(const struct runtime *addon, const struct release *release,
                   struct events *events);

#endif
