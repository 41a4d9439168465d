/* Runs downloads side by side, largest first, and checks each against its pinned digest. */
#ifndef FETCH_GET_DOWNLOAD_H
#define FETCH_GET_DOWNLOAD_H

#include "catalog/release.h"
#include "fetch/http/http.h"

struct download {
    const struct package *package;
    const char *location;  /* a URL or a path */
    const char *keep;      /* where to save a copy once its digest has matched, or NULL */
    struct source *source; /* the source that has it, or NULL */
    struct client *client; /* the client that will download it, or NULL */
    bool fresh;            /* download the whole package, bypassing HTTP caches */
    /* Whether its client has put it at `location`. Guarded by the thread lock. */
    enum { ARRIVAL_DONE, ARRIVAL_AWAITED, ARRIVAL_NEVER } arrival;
    /* Set on the download that made download_all fail, if a retry or another source may help. LOST
     * means that it did not arrive, and WRONG that the server sent other bytes. */
    enum { DOWNLOAD_FINE, DOWNLOAD_LOST, DOWNLOAD_WRONG } fault;
};
LIST_TYPE(download_list, struct download);

/* Receives the bytes of `span`, or of the whole package if `span` is NULL. They are not verified
 * yet. A sink may be called on any thread, and may stop reading early. */
typedef bool download_sink(void *context, const struct package *package, const struct span *span,
                           struct stream *bytes, struct err *e);

/* True only if every sink succeeded and every digest matched. Publish nothing before that. With
 * `by_span`, only the spans of a package (catalog/release.h) are downloaded, if it has any and its
 * source serves ranges. */
bool download_all(const struct download_list *downloads, bool by_span, download_sink *sink,
                  void *context, struct network *network, struct err *e);

/* Whether `folder` holds the package, with the right digest. */
bool download_is_saved(const char *folder, const struct package *package);

/* 0 if any size is unknown. */
uint64_t download_size(const struct download_list *downloads);

#endif
