#include "fetch/http/pace.h"

#include "fetch/http/transfer.h"
#include "fetch/http/url.h"
#include "os/interrupt.h"
#include "os/sys.h"
#include "os/thread.h"

enum { WORTH_SPLITTING = 12 << 20 };
static const double FIRST_PAUSE = 0.25, DISTANT = 0.02, POLL = 0.005;

/* What we know of one server. Guarded by the thread lock. */
struct server {
    const char *name;
    unsigned limit, open; /* how many requests may be open at once, and how many are */
    unsigned loners;      /* requests that must go alone, and are waiting or unanswered */
    bool crowded;         /* it may have several connections of ours, busy or idle */
    bool refuses_lookups; /* it refused a lookup even alone; so send all alone, not each twice */
    bool has_sent_package;
    double resume_at;
};

double pace_first_pause(const struct network *network)
{
    return network->timeout / 200 < FIRST_PAUSE ? network->timeout / 200 : FIRST_PAUSE;
}

double pace_deadline(struct network *network)
{
    thread_enter();
    if (!network->deadline)
        network->deadline = sys_seconds() + network->timeout;
    double deadline = network->deadline;
    thread_leave();
    return deadline;
}

void pace_note_latency(struct network *network, double seconds)
{
    thread_enter();
    if (!network->latency || seconds < network->latency)
        network->latency = seconds;
    thread_leave();
}

bool pace_is_worth_splitting(struct network *network, uint64_t size)
{
    thread_enter();
    bool is_distant = network->latency > DISTANT;
    thread_leave();
    return is_distant && size > WORTH_SPLITTING;
}

static struct server *server_named(struct network *network, const char *name)
{
    struct server *server = map_get(&network->servers, name);
    if (!server) {
        server = MEM_COPY((&(struct server){name, .limit = MOST_CONNECTIONS}));
        map_add(&network->servers, name, server);
    }
    return server;
}

static void hold_back(struct server *server, double seconds)
{
    double until = sys_seconds() + seconds;
    if (seconds > 0 && until > server->resume_at)
        server->resume_at = until;
}

static void set_alone(struct server *server, struct turn *turn, bool alone)
{
    server->loners = server->loners - turn->alone + alone;
    turn->alone = alone;
}

/* Whether this request must go alone, to test the server's limit. Once another request has lowered
 * that limit, there is nothing left to test. */
static bool tests_limit(const struct server *server, const struct turn *turn)
{
    return turn->refuser == server && turn->refused_at <= server->limit;
}

static bool has_room(const struct server *server, const struct turn *turn)
{
    return sys_seconds() >= server->resume_at &&
           (turn->alone ? !server->open : !server->loners && server->open < server->limit);
}

void pace_enter(struct network *network, const char *url, const atomic_bool *stop,
                struct turn *turn)
{
    const char *name = url_server(url);
    double deadline = pace_deadline(network);
    thread_enter();
    struct server *server = server_named(network, name);
    while (sys_seconds() <= deadline && !interrupt_pending() && !(stop && *stop)) {
        set_alone(server, turn,
                  tests_limit(server, turn) || (turn->is_lookup && server->refuses_lookups));
        bool has_turn = has_room(server, turn),
             hangs_up = has_turn && turn->alone && server->crowded;
        if (has_turn && !hangs_up)
            break;
        /* Idle connections count too, and the server needs a moment to see them close. */
        if (hangs_up) {
            server->crowded = false;
            hold_back(server, pace_first_pause(network));
        }
        thread_leave();
        if (hangs_up)
            transfer_hang_up();
        thread_sleep(POLL);
        thread_enter();
    }
    server->crowded |= ++server->open > 1;
    turn->server = server;
    turn->limit = server->limit;
    thread_leave();
}

bool pace_answered(struct network *network, struct turn *turn, enum pace_outcome outcome,
                   double wait)
{
    struct server *server = turn->server;
    thread_enter();
    bool lowers = outcome == PACE_ACCEPTED && tests_limit(server, turn) && server->limit > 1;
    if (lowers)
        server->limit = server->limit > 2 ? 2 : 1;
    server->refuses_lookups |= outcome == PACE_REFUSED && turn->alone && turn->is_lookup;
    set_alone(server, turn, false);
    hold_back(server, wait);
    bool among_others = outcome == PACE_REFUSED && server->crowded;
    if (among_others || turn->refuser == server) {
        turn->refuser = among_others ? server : NULL;
        turn->refused_at = turn->limit;
    }
    unsigned limit = server->limit;
    thread_leave();
    if (lowers)
        say_step(network->events,
                 "%s limits parallel requests; going on with fewer connections (%u)", server->name,
                 limit);
    return among_others;
}

void pace_leave(struct turn *turn)
{
    thread_enter();
    if (turn->server)
        turn->server->open--;
    turn->server = NULL;
    thread_leave();
}

void pace_note_package(const struct turn *turn)
{
    thread_enter();
    turn->server->has_sent_package = true;
    thread_leave();
}

bool pace_has_sent_package(const struct turn *turn)
{
    thread_enter();
    bool has = turn->server && turn->server->has_sent_package;
    thread_leave();
    return has;
}
