/* A conda channel's repodata.json. A big channel's is hundreds of megabytes, so we note only where
 * each package's records are, and parse those that the solver asks for. */
#ifndef FETCH_FIND_CONDA_INDEX_H
#define FETCH_FIND_CONDA_INDEX_H

#include "base/map.h"
#include "base/stream.h"
#include "catalog/release.h"
#include "os/fs.h"

struct conda_index {
    struct map places;   /* by package name */
    struct fs_view text; /* the caller sets it to the bytes that were scanned */
    size_t parsed;
};

/* Reads the whole list, and notes where the records are. Also writes the bytes to `copy`, unless
 * that is NULL. */
bool conda_index_scan(struct stream *repodata, struct fs_output *copy, struct conda_index *out,
                      struct err *e);

/* Adds the records of one package, as cJSON objects with their file in "fn". */
bool conda_index_records(struct conda_index *index, const char *name, struct json_list *records,
                         struct err *e);

struct package *conda_package(const cJSON *record);

#endif
