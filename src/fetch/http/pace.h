/* Keeps a command's requests within each server's limit on connections. No server states its limit,
 * so we learn it. A request that is refused while others are open is sent again alone. If it then
 * succeeds, the other requests were the cause, and that server gets fewer connections from then
 * on. */
#ifndef FETCH_HTTP_PACE_H
#define FETCH_HTTP_PACE_H

#include "base/events.h"
#include "base/map.h"

#include <stdatomic.h>

enum { MOST_CONNECTIONS = 8 };

/* What all of a command's requests share. */
struct network {
    struct events *events;
    double timeout;     /* seconds, from the first request to the last byte */
    double deadline;    /* set by the first request */
    double latency;     /* the shortest wait for a reply so far, or 0 */
    struct map servers; /* server name -> what we have learned of its limit */
};

/* A turn is one request's permission to use a connection to a server. Use the same struct for all
 * its retries. It starts zeroed, except for `is_lookup`. */
struct turn {
    bool is_lookup;        /* the file may be absent, for which some servers answer 403 */
    struct server *server; /* NULL while it has no permission */
    unsigned limit;        /* the server's limit when the request was sent */
    bool alone;            /* nothing else is sent there until it is answered */
    const struct server *refuser;
    unsigned refused_at; /* the limit when `refuser` refused it while other requests were open */
};

/* Waits until the request may be sent to the server of `url`. The deadline, an interrupt or `stop`
 * also ends the wait. The thread must hold no other turn. */
void pace_enter(struct network *network, const char *url, const atomic_bool *stop,
                struct turn *turn);

enum pace_outcome {
    PACE_ACCEPTED,
    PACE_REFUSED, /* in a way that a limit could cause */
    PACE_UNKNOWN, /* it was stopped, or timed out */
};

/* Call it as soon as the request is answered or has failed. No request goes to that server for the
 * next `wait` seconds. True if other requests may have caused the refusal, so that the next try
 * goes alone. */
bool pace_answered(struct network *network, struct turn *turn, enum pace_outcome outcome,
                   double wait);

/* Ends the turn, if it was granted. */
void pace_leave(struct turn *turn);

/* Note, and ask, whether the turn's server has sent us a package or part of one. If so, it accepts
 * our credentials. */
void pace_note_package(const struct turn *turn);
bool pace_has_sent_package(const struct turn *turn);

/* The first pause after a failure, in seconds. */
double pace_first_pause(const struct network *network);

/* The deadline for all downloads, on the clock of sys_seconds. */
double pace_deadline(struct network *network);

/* A download is worth splitting over MOST_CONNECTIONS if it is large, and every latency that was
 * noted so far is high. */
void pace_note_latency(struct network *network, double seconds);
bool pace_is_worth_splitting(struct network *network, uint64_t size);

#endif
