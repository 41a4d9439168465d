#include "fetch/http/http.h"

#include "fetch/http/transfer.h"
#include "fetch/http/url.h"
#include "os/interrupt.h"
#include "os/sys.h"
#include "os/thread.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_REDIRECTS = 10, TRIES = 6, TRIES_UNREACHABLE = 3, LONGEST_PAUSE = 120, SNIFFED = 4096 };
static const double STALL_TIMEOUT = 30;

struct reply {
    struct stream stream;
    struct http_request request;
    bool head, no_ranges;
    struct transfer transfer;
    struct turn turn;
    bool among_others;  /* its last try was refused, perhaps because other requests were open */
    unsigned failures;  /* since the last new byte */
    uint64_t next, end; /* file offsets: the reader's next byte, and its end */
    uint64_t coming;    /* file offset of the transfer's next byte */
    /* Checksums of an index: the bytes read, and those sent again on a retry. */
    uint64_t sum, replay;
};

static double smaller(double a, double b)
{
    return a < b ? a : b;
}

static const char *range_of(const struct reply *reply)
{
    unsigned long long first = reply->next, last = reply->end - 1;
    if (reply->no_ranges || (!first && reply->end == UINT64_MAX))
        return NULL;
    return reply->end == UINT64_MAX ? str_format("%llu-", first)
                                    : str_format("%llu-%llu", first, last);
}

static void end_transfer(struct reply *reply)
{
    transfer_close(&reply->transfer);
    pace_leave(&reply->turn);
}

static bool can_wait(const struct transfer *transfer, double seconds)
{
    return seconds <= LONGEST_PAUSE && sys_seconds() + seconds < transfer->deadline;
}

/* Sends one request, when its server's limits allow that. */
static bool send_in_turn(struct reply *reply, struct err *e)
{
    const struct http_request *request = &reply->request;
    struct transfer *transfer = &reply->transfer;
    pace_enter(request->network, transfer->url, request->stop, &reply->turn);
    bool ok = transfer_open(transfer, e);
    long status = transfer->status;
    bool refused = ok ? status == 403 || status == 429 || status == 503
                      : transfer->failure && !transfer->stalled;
    enum pace_outcome outcome = refused ? PACE_REFUSED : ok ? PACE_ACCEPTED : PACE_UNKNOWN;
    double wait =
        status >= 400 && can_wait(transfer, transfer->retry_after) ? transfer->retry_after : 0;
    reply->among_others = pace_answered(request->network, &reply->turn, outcome, wait);
    if (ok)
        pace_note_latency(request->network, transfer->latency);
    if (status / 100 == 2 && !reply->head && !request->accept)
        pace_note_package(&reply->turn);
    return ok;
}

/* We follow redirects ourselves, so that each step is checked against the one before it, as for a
 * drop from https to http. */
static bool follow(struct reply *reply, struct err *e)
{
    const struct http_request *request = &reply->request;
    struct transfer *transfer = &reply->transfer;
    const char *url = request->url;
    for (int hops = 0; hops <= MOST_REDIRECTS; hops++) {
        end_transfer(reply);
        *transfer = (struct transfer){url,
                                      request->accept,
                                      range_of(reply),
                                      reply->head,
                                      request->fresh,
                                      smaller(STALL_TIMEOUT, request->network->timeout / 10),
                                      pace_deadline(request->network),
                                      .stop = request->stop};
        if (!send_in_turn(reply, e))
            return false;
        if (!transfer->redirect)
            return true;
        url = url_follow(transfer->url, transfer->redirect);
        if (!url || (url_is_https(transfer->url) && !url_is_https(url)))
            return err_set(e, ERR_DOWNLOAD, "it redirects to %s, which is not https",
                           transfer->redirect);
    }
    return err_set(e, ERR_DOWNLOAD, "it redirects over %d times", MOST_REDIRECTS);
}

/* A server that has sent us a package accepts our credentials, so its 403 more likely means "too
 * many requests". But for a file that may be absent, 403 can also mean 404. */
static bool is_over_quota(const struct reply *reply)
{
    return reply->transfer.status == 403 &&
           (reply->transfer.retry_after > 0 ||
            (!reply->request.optional && pace_has_sent_package(&reply->turn)));
}

/* Retrying does not help with 501, 505 or a captive portal's 511. */
static bool is_transient(const struct reply *reply)
{
    long status = reply->transfer.status;
    return status == 408 || status == 429 || is_over_quota(reply) ||
           (status / 100 == 5 && status != 501 && status != 505 && status != 511);
}

static bool refused(struct reply *reply, struct err *e)
{
    long status = reply->transfer.status;
    reply->transfer.failure = is_transient(reply) ? FAILURE_TRANSIENT : FAILURE_PERMANENT;
    err_set(e, ERR_DOWNLOAD, "HTTP status %ld", status);
    if (is_over_quota(reply))
        return err_fix(e, "the server limits requests, or blocks that one file; try again later, "
                          "or pass another --from");
    if (status == 401 || status == 403)
        return err_fix(e, "give a valid user and password, in the URL or in ~/.netrc");
    if (status == 407)
        return err_fix(e, "give the proxy's user and password in the proxy variable");
    if (status == 511)
        return err_fix(e, "sign in to this network first");
    return err_fix(e, "check the address, try again later, or pass another --from");
}

/* Called after the failure in `e`. Waits and returns true if the request should be retried; else
 * adds the URL and a fix to `e`. */
static bool pause_to_retry(struct reply *reply, struct err *e)
{
    const struct transfer *transfer = &reply->transfer;
    const struct http_request *request = &reply->request;
    bool unreachable = transfer->failure == FAILURE_UNREACHABLE && !request->status;
    unsigned tries = ++reply->failures;
    double now = sys_seconds(), asked = transfer->retry_after;
    double pause = pace_first_pause(request->network) * (1 << (tries - 1));
    /* Jitter, so that jobs that failed together do not retry together. */
    pause *= 1 + (double)((uint64_t)(now * 1e3) % 64) / 256;
    pause = asked > pause ? asked : pause;
    bool in_time = can_wait(transfer, pause);
    if (transfer->failure && !request->once && tries < (unreachable ? TRIES_UNREACHABLE : TRIES) &&
        in_time) {
        say_step(request->network->events, "Trying %s again in %.1f s (%s)",
                 url_file_name(request->url), pause, e->message);
        end_transfer(reply);
        transfer_hang_up(); /* idle connections may be dead too, or be what keeps the server busy */
        while (sys_seconds() < now + pause && !interrupt_pending() &&
               !(request->stop && *request->stop))
            thread_sleep(0.02);
        return true;
    }
    e->message = str_format(
        "cannot download %s (%s%s%s)", request->url, e->message,
        tries > 1 ? str_format("; tried %u times", tries) : "",
        asked > 0 && !in_time ? str_format("; it asks for a wait of %.0f s", asked) : "");
    if (!e->fix)
        err_fix(e,
                "check the address, the network and the proxy variables, or pass another --from");
    return false;
}

/* A portal or a proxy answers any address with its own page. */
static bool refuse_html_page(const struct reply *reply, struct err *e)
{
    const struct transfer *transfer = &reply->transfer;
    const char *accept = reply->request.accept, *asked = reply->request.url;
    size_t size = transfer->held.size < SNIFFED ? transfer->held.size : SNIFFED;
    if (!size || (transfer->status != 200 && transfer->status != 511) ||
        (accept && strstr(accept, "html")))
        return true;
    const char *start = str_slice(transfer->held.data, size), *lower = str_lower(start);
    const char *title = strstr(lower, "<title>");
    if (lower[strspn(lower, "\xef\xbb\xbf \t\r\n")] != '<' ||
        !(title || strstr(lower, "<html") || strstr(lower, "<!doctype html")))
        return true;
    const char *shown = title ? start + (title - lower) + strlen("<title>") : start;
    shown = str_trim(str_slice(shown, strcspn(shown, title ? "<\r\n" : "\r\n")));
    err_set(e, ERR_INTEGRITY,
            "%s is not the expected file: an HTML page came back%s, saying '%.100s'", asked,
            str_equal(asked, transfer->url) ? "" : str_format(" from %s", transfer->url), shown);
    return err_fix(e, "sign in to the network or the proxy, or correct --from");
}

/* Retries until the reply is a success or a permanent failure. */
static bool ask(struct reply *reply, struct err *e)
{
    struct transfer *transfer = &reply->transfer;
    for (;;) {
        bool answered = follow(reply, e);
        /* A 403 while other requests were open may only mean "too many", so repeat the request
         * alone. */
        if (answered && transfer->status == 403 && reply->among_others && !reply->request.once)
            continue;
        if (answered && !is_transient(reply))
            break;
        if (answered)
            refused(reply, e);
        if (!pause_to_retry(reply, e))
            return false;
    }
    *e = (struct err){0};
    reply->coming = transfer->status == 206 ? transfer->first : 0;
    reply->replay = 0;
    return refuse_html_page(reply, e);
}

static bool resume(struct reply *reply, struct err *e)
{
    struct transfer *transfer = &reply->transfer;
    if (!ask(reply, e))
        return false;
    if (transfer->range && (transfer->status == 416 || reply->coming > reply->next)) {
        reply->no_ranges = true;
        return resume(reply, e);
    }
    if (transfer->status == 200 || (transfer->status == 206 && reply->coming <= reply->next))
        return true;
    refused(reply, e);
    return pause_to_retry(reply, e);
}

/* FNV-1a. It only detects that a file changed between tries; SHA-256 verifies packages. */
static void add_to_sum(uint64_t *sum, const unsigned char *data, size_t size)
{
    for (size_t i = 0; i < size; i++)
        *sum = (*sum ^ data[i]) * 0x100000001b3;
}

/* After a retry, drops the bytes that the reader already has. An index has no digest, so the
 * repeated bytes must match the earlier ones. */
static bool take_new(struct reply *reply, const void **data, size_t *size, struct err *e)
{
    uint64_t behind = reply->next - reply->coming, left = reply->end - reply->next;
    size_t old = behind < *size ? (size_t)behind : *size;
    const unsigned char *bytes = *data;
    reply->coming += *size;
    *data = bytes + old;
    *size = *size - old < left ? *size - old : (size_t)left;
    reply->next += *size;
    if (*size)
        reply->failures = 0;
    if (!reply->request.accept)
        return true;
    add_to_sum(&reply->replay, bytes, old);
    if (old && old == behind && reply->replay != reply->sum) {
        err_set(e, ERR_DOWNLOAD, "%s changed while it was being downloaded", reply->request.url);
        return err_fix(e, "try again");
    }
    add_to_sum(&reply->sum, *data, *size);
    return true;
}

static bool reply_read(struct stream *self, const void **data, size_t *size, struct err *e)
{
    struct reply *reply = (struct reply *)self;
    struct transfer *transfer = &reply->transfer;
    for (*size = 0; !*size && reply->next < reply->end;) {
        bool ok = transfer_read(transfer, data, size, e);
        bool early = reply->coming < reply->next ||
                     (transfer->status == 206 && reply->next < transfer->whole_size);
        if (ok && !*size && !early)
            break;
        if (ok && !*size) {
            transfer->failure = FAILURE_TRANSIENT;
            ok = err_set(e, ERR_DOWNLOAD, "the reply ended early");
        }
        if (ok ? !take_new(reply, data, size, e) : !pause_to_retry(reply, e) || !resume(reply, e))
            return false;
    }
    return true;
}

static void reply_close(struct stream *self)
{
    end_transfer((struct reply *)self);
    free(self);
}

static struct reply *reply_new(const struct http_request *request, bool head)
{
    struct reply *reply = mem_resize(NULL, sizeof *reply);
    *reply =
        (struct reply){{reply_read, reply_close},
                       *request,
                       head,
                       .no_ranges = request->accept,
                       .turn.is_lookup = request->optional,
                       .next = request->offset,
                       .end = request->length ? request->offset + request->length : UINT64_MAX};
    return reply;
}

bool http_resume(struct http_request *request, uint64_t done, struct stream **out, struct err *e)
{
    struct reply *reply = reply_new(request, false);
    reply->next += done;
    *out = resume(reply, e) ? &reply->stream : NULL;
    if (!*out)
        reply_close(&reply->stream);
    return *out;
}

static bool request_send(struct http_request *request, bool head, struct stream **out,
                         struct err *e)
{
    request->status = 0;
    struct reply *reply = reply_new(request, head);
    struct transfer *transfer = &reply->transfer;
    bool ok = ask(reply, e);
    long status = request->status = reply->request.status = transfer->status;
    request->whole_size = transfer->whole_size;
    request->final_url = transfer->url;
    if (status == 200) {
        reply->next = 0;
        reply->end = UINT64_MAX;
    }
    bool ranged = request->length && (status == 206 || status == 416);
    *out = ok && (status == 200 || (ranged && status == 206 && transfer->first == request->offset))
               ? &reply->stream
               : NULL;
    if (*out)
        return true;
    if (ok && !ranged && !(request->optional && (status == 403 || status == 404)))
        ok = refused(reply, e) || pause_to_retry(reply, e);
    reply_close(&reply->stream);
    return ok;
}

bool http_open(struct http_request *request, struct stream **out, struct err *e)
{
    return request_send(request, false, out, e);
}

bool http_exists(struct http_request *request, bool *exists, struct err *e)
{
    struct stream *reply = NULL;
    request->optional = true;
    bool ok = request_send(request, true, &reply, e);
    /* Some servers refuse HEAD, and a signed URL is valid for GET alone. */
    if (request->status == 403 || request->status == 405 || request->status == 501)
        ok = request_send(request, false, &reply, e);
    *exists = reply;
    if (reply)
        reply->close(reply);
    return ok;
}
