/* Keeps a command's requests within each server's limits. No server states them, so they are
 * learned: a request that is refused among others is sent again alone. If it then gets through, the
 * others were the cause, and that server gets fewer connections from then on. */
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
    struct map servers; /* what has been learned of each */
};

/* One request's place at a server, through all its tries. It starts zeroed, but for
 * `is_lookup`. */
struct turn {
    bool is_lookup;        /* of a file that may be absent, for which some servers answer 403 */
    struct server *server; /* NULL while it has no place */
    unsigned limit;        /* the server's, when it was sent */
    bool alone;            /* nothing else is sent there until it is answered */
    const struct server *refuser;
    unsigned refused_at; /* the limit under which that server refused it among others */
};

/* Waits until the server of `url` may get the request, or until there is no point in waiting. A
 * thread must hold no other turn. */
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

/* Gives up the place, if it has one. */
void pace_leave(struct turn *turn);

/* Whether the turn's server has sent us a package, or part of one, and so accepts who we are. */
void pace_note_package(const struct turn *turn);
bool pace_has_sent_package(const struct turn *turn);

/* The first pause after a failure, in seconds. */
double pace_first_pause(const struct network *network);

/* By sys_seconds. */
double pace_deadline(struct network *network);

/* Whether a download is worth MOST_CONNECTIONS: it is large, and every reply so far has been slow
 * to start. */
void pace_note_latency(struct network *network, double seconds);
bool pace_is_worth_splitting(struct network *network, uint64_t size);

#endif
