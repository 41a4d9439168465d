/* Runs downloads side by side, largest first, and checks each against its pinned digest. */
#ifndef FETCH_GET_DOWNLOAD_H
#define FETCH_GET_DOWNLOAD_H

#include "catalog/release.h"
#include "fetch/http/http.h"

struct download {
    const struct package *package;
    const char *location;  /* a URL or a path */
    const char *keep;      /* where to save a copy once its digest has matched, or NULL */
    struct source *source; /* that has it, or NULL */
    struct client *client; /* that is to get it, or NULL */
    bool fresh;            /* get all of it, past any cache on the way */
    /* Under the lock: whether its client has put it at `location`. */
    enum { ARRIVAL_DONE, ARRIVAL_AWAITED, ARRIVAL_NEVER } arrival;
    /* Set on the one that failed a batch, where asking again or elsewhere may help. */
    enum { DOWNLOAD_FINE, DOWNLOAD_LOST, DOWNLOAD_WRONG } fault;
};
LIST_TYPE(download_list, struct download);

/* Gets bytes that are not verified yet, on any thread. It may stop reading early. They are those
 * of `span`, or with NULL of the whole package. */
typedef bool download_sink(void *context, const struct package *package, const struct span *span,
                           struct stream *bytes, struct err *e);

/* True only if every sink succeeded and every digest matched. Publish nothing before that.
 * With `by_span`, a package that has spans comes in those alone, where its source allows that. */
bool download_all(const struct download_list *downloads, bool by_span, download_sink *sink,
                  void *context, struct network *network, struct err *e);

/* Whether `folder` holds the package, with the right digest. */
bool download_is_saved(const char *folder, const struct package *package);

/* 0 if any size is unknown. */
uint64_t download_size(const struct download_list *downloads);

#endif
