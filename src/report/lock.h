/* A lock: the exact packages of some runtimes, for every target. */
#ifndef REPORT_LOCK_H
#define REPORT_LOCK_H

#include "catalog/catalog.h"

/* The key of a nested lock, for the simulator that --sanitize uses. Its packages are never
 * wired. */
#define LOCK_SIMULATOR "simulator"

/* The releases of one runtime must be next to each other. */
cJSON *lock_to_json(const struct release_list *releases);
bool lock_parse(const cJSON *json, struct release_list *releases, struct err *e);

/* Replaces these runtimes' releases in the catalogue, and adds a request for each runtime. */
bool lock_apply(struct catalog *catalog, const struct release_list *releases,
                struct request_list *requests, struct err *e);

#endif
