/* A lock: the exact packages of some runtimes, for every target. */
#ifndef REPLAY_LOCK_H
#define REPLAY_LOCK_H

#include "catalog/catalog.h"

/* `releases` are struct release, with those of one runtime together. */
cJSON *lock_to_json(const struct release_list *releases);
bool lock_parse(const cJSON *json, struct release_list *releases, struct err *e);

/* Reads a lock or a report, as any editor or shell may have saved it. A report holds a lock. */
bool stored_read(const char *path, const char *kind, const cJSON **out, struct err *e);

/* Leaves the catalogue only these releases of their runtimes. Gives a struct request for each. */
bool lock_apply(struct catalog *catalog, const struct release_list *releases,
                struct request_list *requests, struct err *e);

#endif
