/* URLs as text. */
#ifndef FETCH_HTTP_URL_H
#define FETCH_HTTP_URL_H

#include <stdbool.h>

/* Whether a location is an http or https URL, and not a path. */
bool url_is_http(const char *location);
bool url_is_https(const char *location);

/* Adds a path below a URL, in front of its query. */
const char *url_below(const char *url, const char *path);

/* "SCHEME://HOST:PORT", or "" if it is no URL. */
const char *url_server(const char *text);

/* Resolves a link, or gives NULL if it is neither http nor https. It inherits the page's
 * credentials only on the same scheme, host and port. */
const char *url_follow(const char *page, const char *link);

/* The decoded last part of a URL's path. */
const char *url_file_name(const char *url);

#endif
