/* A lock: the exact packages of some runtimes, for every target. */
#ifndef REPORT_LOCK_H
#define REPORT_LOCK_H

#include "catalog/catalog.h"

/* The releases of one runtime must be next to each other. */
/* A lock inside the lock, for the simulator of --sanitize. No install wires what it pins. */
#define LOCK_SIMULATOR "simulator"

cJSON *lock_to_json(const struct release_list *releases);
bool lock_parse(const cJSON *json, struct release_list *releases, struct err *e);

/* Replaces the releases of these runtimes in the catalogue, and gives a request for each runtime.
 */
bool lock_apply(struct catalog *catalog, const struct release_list *releases,
                struct request_list *requests, struct err *e);

#endif
