/* One HTTP request through libcurl, with no redirect and no retry. Proxy variables, SSL_CERT_FILE
 * and ~/.netrc apply. */
#ifndef FETCH_HTTP_TRANSFER_H
#define FETCH_HTTP_TRANSFER_H

#include "base/stream.h"

#include <stdatomic.h>
#include <stdint.h>

enum failure_kind { FAILURE_PERMANENT, FAILURE_UNREACHABLE, FAILURE_TRANSIENT };

struct transfer {
    const char *url, *accept, *range; /* the last two may be NULL */
    bool head, fresh;
    double stall_timeout;    /* the longest wait for the next byte, in seconds */
    double deadline;         /* on the clock of sys_seconds */
    const atomic_bool *stop; /* or NULL */

    long status;
    const char *redirect;       /* or NULL */
    uint64_t first, whole_size; /* with status 206: the range's offset, and the file's size */
    double retry_after;
    double latency;            /* seconds from the request to the first byte of the reply */
    struct buf held;           /* the start of the body, until the first read */
    enum failure_kind failure; /* after a failure */
    bool stalled;              /* that failure was a long silence */
    struct connection *connection;
};

/* Call once, before any thread starts. */
void transfer_init(void);

/* Returns once the body has begun or the reply has ended. Close it even after a failure. */
bool transfer_open(struct transfer *transfer, struct err *e);
bool transfer_read(struct transfer *transfer, const void **data, size_t *size, struct err *e);
void transfer_close(struct transfer *transfer);

/* Closes the connections that are kept for later requests, so that child processes do not inherit
 * them. */
void transfer_hang_up(void);

#endif
