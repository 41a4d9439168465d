/* One place that holds packages: a flat folder, a Python index or a conda channel, on disk or
 * over HTTP. Nothing says which kind it is; we try each layout. */
#ifndef FETCH_FIND_SOURCE_H
#define FETCH_FIND_SOURCE_H

#include "catalog/release.h"
#include "fetch/find/wheel_index.h"
#include "fetch/http/http.h"

struct source {
    const char *location;
    bool remote;
    bool offline; /* ignore a local index's links to servers */
    struct network *network;
    struct conda_index *conda_index; /* once it has been read */
    const char *conda_index_file;
    atomic_bool forbidden; /* it answered 403, which some servers say for a missing file */
    atomic_bool is_flat[ORIGIN_FOUND +
                        1]; /* a package of that origin was at its top level, so look there first */
    struct err failures[ORIGIN_FOUND + 1]; /* why it is no longer asked for an origin's packages */
};
LIST_TYPE(source_list, struct source);

/* Takes a path, or a file:, http: or https: URL. */
bool source_init(struct source *source, const char *text, struct err *e);

/* A path below the source, for messages. */
const char *source_describe(const struct source *source, const char *path);

/* Each of these leaves its result NULL or empty if the source lacks the thing. */
bool source_locate(struct source *source, const struct release *release,
                   const struct package *package, const char **location, struct err *e);
bool source_open(struct source *source, const char *path, struct stream **out, struct err *e);
bool source_read(struct source *source, const char *path, const char **text, struct err *e);
/* A project's links, with each href made a path or an http or https URL. */
bool source_wheels(struct source *source, const char *project, struct wheel_link_list *links,
                   struct err *e);

#endif
