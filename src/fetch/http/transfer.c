#include "fetch/http/transfer.h"

#include "base/path.h"
#include "fetch/http/url.h"
#include "os/fs.h"
#include "os/interrupt.h"
#include "os/sys.h"
#include "os/thread.h"

#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK = 256 << 10, HELD_LIMIT = 256 << 10, POLL_MS = 100 };

/* Its multi handle keeps sockets and certificates between requests. */
struct connection {
    struct connection *next_idle;
    CURLM *multi;
    CURL *easy;
    struct curl_slist *headers;
    bool handed_out, paused, done;
    CURLcode result;
    char reason[CURL_ERROR_SIZE];
};
static struct connection *idle;

void transfer_init(void)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
}

static struct connection *take_idle(void)
{
    thread_enter();
    struct connection *connection = idle;
    idle = connection ? connection->next_idle : NULL;
    thread_leave();
    return connection;
}

void transfer_hang_up(void)
{
    for (struct connection *connection; (connection = take_idle()); free(connection))
        curl_multi_cleanup(connection->multi);
}

/* A static binary has no compiled-in place for certificates, so look where distributions put them.
 */
static void trust_certificates(CURL *easy)
{
    static const char *const VARIABLES[] = {"SSL_CERT_FILE", "CURL_CA_BUNDLE",
                                            "REQUESTS_CA_BUNDLE"};
    static const char *const BUNDLES[] = {"/etc/ssl/certs/ca-certificates.crt",
                                          "/etc/pki/tls/certs/ca-bundle.crt",
                                          "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"};
    const char *bundle = NULL;
    for (size_t i = 0; !bundle && i < COUNT(VARIABLES); i++)
        bundle = sys_env(VARIABLES[i]);
    for (size_t i = 0; !bundle && !sys_target()->certificate_store && i < COUNT(BUNDLES); i++)
        if (fs_kind_followed(BUNDLES[i]) == FS_FILE)
            bundle = BUNDLES[i];
    /* The action saves this bundle for a container that has none. */
    const char *spare = path_join(path_parent(sys_self()), "ocl-setup-ca.pem");
    if (!bundle && !sys_target()->certificate_store && fs_kind(spare) == FS_FILE)
        bundle = spare;
    if (bundle)
        curl_easy_setopt(easy, CURLOPT_CAINFO, bundle);
#if LIBCURL_VERSION_NUM >= 0x074600
    /* A private authority seldom publishes a revocation list, which Schannel would insist on. */
    curl_easy_setopt(easy, CURLOPT_SSL_OPTIONS, (long)CURLSSLOPT_REVOKE_BEST_EFFORT);
#endif
    if (sys_env("SSL_CERT_DIR"))
        curl_easy_setopt(easy, CURLOPT_CAPATH, sys_env("SSL_CERT_DIR"));
}

static size_t receive(char *data, size_t size, size_t count, void *argument)
{
    struct transfer *transfer = argument;
    if (transfer->held.size >= HELD_LIMIT) {
        transfer->connection->paused = true;
        return CURL_WRITEFUNC_PAUSE;
    }
    buf_add(&transfer->held, data, size * count);
    return size * count;
}

/* "Content-Range: bytes FIRST-LAST/SIZE" */
static size_t receive_header(char *data, size_t size, size_t count, void *argument)
{
    struct transfer *transfer = argument;
    char line[128];
    snprintf(line, sizeof line, "%.*s", (int)(size * count), data);
    const char *slash = strchr(line, '/');
    if (slash && curl_strnequal(line, "content-range:", strlen("content-range:"))) {
        transfer->first = strtoull(line + strcspn(line, "0123456789"), NULL, 10);
        transfer->whole_size = strtoull(slash + 1, NULL, 10);
    }
    return size * count;
}

static void add_header(struct connection *connection, const char *line)
{
    connection->headers = curl_slist_append(connection->headers, line);
}

static void describe(struct transfer *transfer, struct connection *connection)
{
    CURL *easy = connection->easy;
    curl_easy_setopt(easy, CURLOPT_URL, transfer->url);
    curl_easy_setopt(easy, CURLOPT_NOBODY, (long)transfer->head);
    curl_easy_setopt(easy, CURLOPT_RANGE, transfer->range);
    curl_easy_setopt(easy, CURLOPT_USERAGENT, "ocl-setup/" OCL_SETUP_VERSION);
    curl_easy_setopt(easy, CURLOPT_NETRC, (long)CURL_NETRC_OPTIONAL);
    if (sys_env("NETRC"))
        curl_easy_setopt(easy, CURLOPT_NETRC_FILE, sys_env("NETRC"));
    /* libcurl reads only the lower-case name for plain HTTP; pip and conda read both. */
    if (!url_is_https(transfer->url) && !sys_env("http_proxy") && sys_env("HTTP_PROXY"))
        curl_easy_setopt(easy, CURLOPT_PROXY, sys_env("HTTP_PROXY"));
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_BUFFERSIZE, (long)BLOCK);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, connection->reason);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, receive_header);
    curl_easy_setopt(easy, CURLOPT_HEADERDATA, transfer);
    if (transfer->accept) {
        add_header(connection, str_format("Accept: %s", transfer->accept));
        curl_easy_setopt(easy, CURLOPT_ACCEPT_ENCODING, "");
    }
    if (transfer->fresh) {
        add_header(connection, "Cache-Control: no-cache");
        add_header(connection, "Pragma: no-cache");
        curl_easy_setopt(easy, CURLOPT_FRESH_CONNECT, 1L);
    }
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, connection->headers);
    trust_certificates(easy);
}

static enum failure_kind failure_of(const struct connection *connection)
{
    long proxy_status = 0;
    curl_easy_getinfo(connection->easy, CURLINFO_HTTP_CONNECTCODE, &proxy_status);
    if (proxy_status / 100 == 4)
        return FAILURE_PERMANENT;
    switch (connection->result) {
    case CURLE_COULDNT_RESOLVE_PROXY:
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_CONNECT:
    case CURLE_SSL_CONNECT_ERROR:
        return FAILURE_UNREACHABLE;
    case CURLE_PARTIAL_FILE:
    case CURLE_GOT_NOTHING:
    case CURLE_SEND_ERROR:
    case CURLE_RECV_ERROR:
    case CURLE_OPERATION_TIMEDOUT:
    case CURLE_HTTP2:
    case CURLE_HTTP2_STREAM:
        return FAILURE_TRANSIENT;
    default:
        return FAILURE_PERMANENT;
    }
}

static bool failed(struct transfer *transfer, struct err *e)
{
    const struct connection *connection = transfer->connection;
    CURLcode code = connection->result;
    /* libcurl's detailed message can quote a proxy setting with its password, so use the generic
     * one if there is an `@`. */
    bool plain = !*connection->reason || strchr(connection->reason, '@');
    transfer->failure = failure_of(connection);
    err_set(e, ERR_DOWNLOAD, "%s", plain ? curl_easy_strerror(code) : connection->reason);
    if (code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE)
        err_fix(e, "check the server's name, or set SSL_CERT_FILE to a bundle that holds its "
                   "certificate authority");
    return false;
}

static bool within_timeouts(struct transfer *transfer, double since, struct err *e)
{
    double now = sys_seconds();
    if (!interrupt_absent(e))
        return false;
    if (transfer->stop && *transfer->stop)
        return err_set(e, ERR_DOWNLOAD, "stopped");
    if (now > transfer->deadline) {
        err_set(e, ERR_DOWNLOAD, "timed out: the time for downloads is up");
        return err_fix(e, "raise --download-timeout, or pass a faster --from");
    }
    if (now - since <= transfer->stall_timeout)
        return true;
    transfer->failure = FAILURE_TRANSIENT;
    transfer->stalled = true;
    return err_set(e, ERR_DOWNLOAD, "timed out: no data received for %g s",
                   transfer->stall_timeout);
}

/* Runs until there are bytes to hand out, or the transfer has ended. */
static bool advance(struct transfer *transfer, struct err *e)
{
    struct connection *connection = transfer->connection;
    if (connection->paused) {
        connection->paused = false;
        curl_easy_pause(connection->easy, CURLPAUSE_CONT);
    }
    for (double since = sys_seconds(); !transfer->held.size && !connection->done;) {
        int running = 0, queued = 0;
        if (!within_timeouts(transfer, since, e))
            return false;
        curl_multi_perform(connection->multi, &running);
        if (!running) {
            const CURLMsg *message = curl_multi_info_read(connection->multi, &queued);
            connection->result = message ? message->data.result : CURLE_FAILED_INIT;
            connection->done = true;
        } else if (!transfer->held.size) {
            curl_multi_poll(connection->multi, NULL, 0, POLL_MS, NULL);
        }
    }
    return transfer->held.size || connection->result == CURLE_OK || failed(transfer, e);
}

bool transfer_open(struct transfer *transfer, struct err *e)
{
    struct connection *connection = take_idle();
    CURLM *multi = connection ? connection->multi : curl_multi_init();
    transfer->connection = connection = mem_resize(connection, sizeof *connection);
    *connection = (struct connection){.multi = multi, .easy = curl_easy_init()};
    describe(transfer, connection);
    curl_multi_add_handle(multi, connection->easy);
    if (!advance(transfer, e))
        return false;
    curl_off_t retry_after = 0, asked = 0, answered = 0;
    curl_easy_getinfo(connection->easy, CURLINFO_PRETRANSFER_TIME_T, &asked);
    curl_easy_getinfo(connection->easy, CURLINFO_STARTTRANSFER_TIME_T, &answered);
    transfer->latency = (double)(answered > asked ? answered - asked : 1) / 1e6;
    curl_easy_getinfo(connection->easy, CURLINFO_RESPONSE_CODE, &transfer->status);
    curl_easy_getinfo(connection->easy, CURLINFO_RETRY_AFTER, &retry_after);
    transfer->retry_after = (double)retry_after;
    if (transfer->status / 100 != 3)
        return true;
    /* libcurl tells where a redirect leads only at the end of its body. */
    while (!connection->done) {
        transfer->held.size = 0;
        if (!advance(transfer, e))
            return false;
    }
    char *redirect = NULL;
    curl_easy_getinfo(connection->easy, CURLINFO_REDIRECT_URL, &redirect);
    transfer->redirect = redirect ? str_copy(redirect) : NULL;
    return true;
}

bool transfer_read(struct transfer *transfer, const void **data, size_t *size, struct err *e)
{
    if (transfer->connection->handed_out)
        transfer->held.size = 0;
    transfer->connection->handed_out = true;
    bool ok = advance(transfer, e);
    *data = transfer->held.data;
    *size = transfer->held.size;
    return ok;
}

void transfer_close(struct transfer *transfer)
{
    struct connection *connection = transfer->connection;
    if (!connection)
        return;
    curl_multi_remove_handle(connection->multi, connection->easy);
    curl_easy_cleanup(connection->easy);
    curl_slist_free_all(connection->headers);
    buf_release(&transfer->held);
    transfer->connection = NULL;
    thread_enter();
    connection->next_idle = idle;
    idle = connection;
    thread_leave();
}
