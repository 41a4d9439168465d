/* Downloads that cope with a bad network: redirects, retries and resuming (docs/dev/downloads.md).
 * Failures are ERR_DOWNLOAD, and a web page in place of a file is ERR_INTEGRITY. Messages may hold
 * a URL's credentials: print them redacted. */
#ifndef FETCH_HTTP_HTTP_H
#define FETCH_HTTP_HTTP_H

#include "base/stream.h"
#include "fetch/http/pace.h"

struct http_request {
    struct network *network;
    const char *url;
    const char *accept;      /* for an index; also allows a compressed reply */
    bool optional;           /* a 403 or 404 is no error, and gives no stream */
    bool fresh;              /* bypass HTTP caches */
    bool once;               /* a failure is not tried again */
    const atomic_bool *stop; /* or NULL; gives up once this is set */

    /* A `length` above 0 asks for that range. The status is then 206, or 200 if the server sends
     * the whole file. If the server refuses the range or sends another, there is no stream. */
    uint64_t offset, length;

    uint64_t whole_size; /* the size of the whole file, with status 206 */
    long status;
    const char *final_url; /* after redirects */
};

bool http_open(struct http_request *request, struct stream **out, struct err *e);

/* Like http_open, for a reader that already has the first `done` bytes of its request. */
bool http_resume(struct http_request *request, uint64_t done, struct stream **out, struct err *e);

/* Asks for the status alone. */
bool http_exists(struct http_request *request, bool *exists, struct err *e);

#endif
