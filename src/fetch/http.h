/* HTTP and HTTPS through libcurl. Proxy variables, SSL_CERT_FILE and ~/.netrc apply.
 * Failures are ERR_DOWNLOAD. Messages may hold a URL's credentials: print them redacted. */
#ifndef FETCH_HTTP_H
#define FETCH_HTTP_H

#include "base/stream.h"

#include <stdint.h>

/* Call once, before any thread starts. */
void http_init(void);

bool http_is_url(const char *location);

/* Adds a path below a URL, in front of its query. */
const char *http_below(const char *url, const char *path);

/* Resolves a link. It inherits the page's credentials only on the same scheme, host and port. */
const char *http_follow(const char *page, const char *link);

/* The decoded last part of a URL's path. */
const char *http_file_name(const char *url);

struct http_request {
    const char *url;
    const char *accept; /* for an index; also allows a compressed reply */
    bool optional;      /* a 403 or 404 is no error, and gives no stream */

    /* With a length, asks for those bytes. The status is then 206, or 200 for the whole file; a
     * range that the file does not have gives no stream. */
    uint64_t offset, length;

    uint64_t whole_size; /* with 206 */
    long status;
    const char *final_url; /* after redirects */
};

bool http_open(struct http_request *request, struct stream **out, struct err *e);

/* Asks for the status alone. */
bool http_exists(struct http_request *request, bool *exists, struct err *e);

#endif
