/* A conda channel's repodata.json. */
#ifndef FETCH_CONDA_INDEX_H
#define FETCH_CONDA_INDEX_H

#include "base/release.h"
#include "base/stream.h"

/* Collects the records whose names match `patterns`, as cJSON objects with their file in "fn".
 * A big channel's list is hundreds of megabytes, so only those records are ever held. */
bool conda_index_read(struct stream *repodata, const struct strings *patterns,
                      struct json_list *records, struct err *e);

struct package *conda_package(const cJSON *record);

#endif
