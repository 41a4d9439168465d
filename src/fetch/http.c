#include "fetch/http.h"

#include "base/path.h"
#include "os/fs.h"
#include "os/sys.h"

#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>

enum { CONNECT_SECONDS = 30, STALL_SECONDS = 60, BLOCK = 256 << 10, HELD_LIMIT = 1 << 20 };

struct transfer {
    struct stream stream;
    const char *url;
    CURLM *multi;
    CURL *easy;
    struct curl_slist *headers;
    struct buf held;
    bool handed_out, paused, done;
    CURLcode result;
    uint64_t whole_size;
    char reason[CURL_ERROR_SIZE];
};

void http_init(void)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
}

bool http_is_url(const char *location)
{
    const char *lower = str_lower(location);
    return str_starts(lower, "http://") || str_starts(lower, "https://");
}

const char *http_below(const char *url, const char *path)
{
    size_t length = strcspn(url, "?#");
    path = str_replace(path, "%", "%25");
    return str_format("%s%s", path_join(str_slice(url, length), path), url + length);
}

static const char *url_part(CURLU *url, CURLUPart part, unsigned flags)
{
    char *text = NULL;
    if (curl_url_get(url, part, &text, flags) != CURLUE_OK)
        return NULL;
    const char *copy = str_copy(text);
    curl_free(text);
    return copy;
}

static const char *url_server(CURLU *url)
{
    return str_format("%s %s %s", url_part(url, CURLUPART_SCHEME, 0),
                      url_part(url, CURLUPART_HOST, 0),
                      url_part(url, CURLUPART_PORT, CURLU_DEFAULT_PORT));
}

const char *http_follow(const char *page, const char *link)
{
    const char *result = NULL;
    CURLU *url = curl_url();
    if (curl_url_set(url, CURLUPART_URL, page, 0) == CURLUE_OK) {
        const char *server = url_server(url), *user = url_part(url, CURLUPART_USER, 0);
        const char *password = url_part(url, CURLUPART_PASSWORD, 0);
        if (curl_url_set(url, CURLUPART_URL, link, 0) == CURLUE_OK) {
            if (!url_part(url, CURLUPART_USER, 0) && str_equal(server, url_server(url))) {
                curl_url_set(url, CURLUPART_USER, user, 0);
                curl_url_set(url, CURLUPART_PASSWORD, password, 0);
            }
            result = url_part(url, CURLUPART_URL, 0);
        }
    }
    curl_url_cleanup(url);
    return result && http_is_url(result) ? result : NULL;
}

const char *http_file_name(const char *url)
{
    char *decoded =
        curl_easy_unescape(NULL, path_name(str_slice(url, strcspn(url, "?#"))), 0, NULL);
    const char *name = str_copy(decoded ? decoded : "");
    curl_free(decoded);
    return name;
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
    for (size_t i = 0; !bundle && !sys_is("windows") && i < COUNT(BUNDLES); i++)
        if (fs_kind_followed(BUNDLES[i]) == FS_FILE)
            bundle = BUNDLES[i];
    /* The action leaves this one for a container that has none. */
    const char *spare = path_join(path_parent(sys_self()), "ocl-setup-ca.pem");
    if (!bundle && !sys_is("windows") && fs_kind(spare) == FS_FILE)
        bundle = spare;
    if (bundle)
        curl_easy_setopt(easy, CURLOPT_CAINFO, bundle);
        /* A private authority seldom publishes a revocation list, which Schannel would insist on.
         */
#if LIBCURL_VERSION_NUM >= 0x074600
    curl_easy_setopt(easy, CURLOPT_SSL_OPTIONS, (long)CURLSSLOPT_REVOKE_BEST_EFFORT);
#endif
    if (sys_env("SSL_CERT_DIR"))
        curl_easy_setopt(easy, CURLOPT_CAPATH, sys_env("SSL_CERT_DIR"));
}

static size_t receive(char *data, size_t size, size_t count, void *argument)
{
    struct transfer *transfer = argument;
    if (transfer->held.size >= HELD_LIMIT) {
        transfer->paused = true;
        return CURL_WRITEFUNC_PAUSE;
    }
    buf_add(&transfer->held, data, size * count);
    return size * count;
}

static size_t receive_header(char *data, size_t size, size_t count, void *argument)
{
    struct transfer *transfer = argument;
    const char *line = str_lower(str_slice(data, size * count)), *slash = strchr(line, '/');
    if (str_starts(line, "content-range:") && slash)
        transfer->whole_size = strtoull(slash + 1, NULL, 10);
    return size * count;
}

static struct transfer *transfer_start(const struct http_request *request, bool head)
{
    struct transfer *transfer = memset(mem_resize(NULL, sizeof *transfer), 0, sizeof *transfer);
    CURL *easy = transfer->easy = curl_easy_init();
    transfer->multi = curl_multi_init();
    transfer->url = request->url;
    curl_easy_setopt(easy, CURLOPT_URL, request->url);
    curl_easy_setopt(easy, CURLOPT_NOBODY, (long)head);
    curl_easy_setopt(easy, CURLOPT_USERAGENT, "ocl-setup/" OCL_SETUP_VERSION);
    curl_easy_setopt(easy, CURLOPT_FOLLOWLOCATION, 1L);
    curl_easy_setopt(easy, CURLOPT_MAXREDIRS, 10L);
    const char *redirects = str_starts(str_lower(request->url), "https:") ? "https" : "http,https";
#if LIBCURL_VERSION_NUM >= 0x075500
    curl_easy_setopt(easy, CURLOPT_REDIR_PROTOCOLS_STR, redirects);
#else
    curl_easy_setopt(easy, CURLOPT_REDIR_PROTOCOLS,
                     (long)(CURLPROTO_HTTPS | (strchr(redirects, ',') ? CURLPROTO_HTTP : 0)));
#endif
    curl_easy_setopt(easy, CURLOPT_NETRC, (long)CURL_NETRC_OPTIONAL);
    if (sys_env("NETRC"))
        curl_easy_setopt(easy, CURLOPT_NETRC_FILE, sys_env("NETRC"));
    /* libcurl reads only the lower-case name for plain HTTP; pip and conda read both. */
    if (strchr(redirects, ',') && !sys_env("http_proxy") && sys_env("HTTP_PROXY"))
        curl_easy_setopt(easy, CURLOPT_PROXY, sys_env("HTTP_PROXY"));
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(easy, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(easy, CURLOPT_LOW_SPEED_TIME, (long)STALL_SECONDS);
    curl_easy_setopt(easy, CURLOPT_BUFFERSIZE, (long)BLOCK);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, transfer->reason);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, transfer);
    if (request->accept) {
        transfer->headers = curl_slist_append(NULL, str_format("Accept: %s", request->accept));
        curl_easy_setopt(easy, CURLOPT_HTTPHEADER, transfer->headers);
        curl_easy_setopt(easy, CURLOPT_ACCEPT_ENCODING, "");
    }
    if (request->length) {
        unsigned long long first = request->offset, last = first + request->length - 1;
        curl_easy_setopt(easy, CURLOPT_RANGE, str_format("%llu-%llu", first, last));
        curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, receive_header);
        curl_easy_setopt(easy, CURLOPT_HEADERDATA, transfer);
    }
    trust_certificates(easy);
    curl_multi_add_handle(transfer->multi, easy);
    return transfer;
}

static void transfer_close(struct stream *self)
{
    struct transfer *transfer = (struct transfer *)self;
    curl_multi_remove_handle(transfer->multi, transfer->easy);
    curl_easy_cleanup(transfer->easy);
    curl_multi_cleanup(transfer->multi);
    curl_slist_free_all(transfer->headers);
    buf_release(&transfer->held);
    free(transfer);
}

static bool transfer_failed(const struct transfer *transfer, struct err *e)
{
    CURLcode code = transfer->result;
    /* libcurl quotes a proxy setting that it cannot use, password and all. */
    bool plain = !*transfer->reason || strchr(transfer->reason, '@');
    err_set(e, ERR_DOWNLOAD, "cannot download %s (%s)", transfer->url,
            plain ? curl_easy_strerror(code) : transfer->reason);
    if (code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE)
        return err_fix(e, "set SSL_CERT_FILE to a bundle that holds this server's authority");
    return err_fix(e, "check the address, the network and the proxy variables, or pass another "
                      "--from");
}

/* Runs until there are bytes to hand out, or the transfer has ended. */
static bool transfer_advance(struct transfer *transfer, struct err *e)
{
    if (transfer->paused) {
        transfer->paused = false;
        curl_easy_pause(transfer->easy, CURLPAUSE_CONT);
    }
    while (!transfer->held.size && !transfer->done) {
        int running = 0, queued = 0;
        curl_multi_perform(transfer->multi, &running);
        if (!running) {
            const CURLMsg *message = curl_multi_info_read(transfer->multi, &queued);
            transfer->result = message ? message->data.result : CURLE_FAILED_INIT;
            transfer->done = true;
        } else if (!transfer->held.size) {
            curl_multi_wait(transfer->multi, NULL, 0, 1000, NULL);
        }
    }
    return transfer->result == CURLE_OK || transfer_failed(transfer, e);
}

static bool transfer_read(struct stream *self, const void **data, size_t *size, struct err *e)
{
    struct transfer *transfer = (struct transfer *)self;
    if (transfer->handed_out)
        transfer->held.size = 0;
    transfer->handed_out = true;
    bool ok = transfer_advance(transfer, e);
    *data = transfer->held.data;
    *size = transfer->held.size;
    return ok;
}

static bool request_send(struct http_request *request, bool head, struct stream **out,
                         struct err *e)
{
    struct transfer *transfer = transfer_start(request, head);
    transfer->stream = (struct stream){transfer_read, transfer_close};
    bool ok = transfer_advance(transfer, e);
    char *final_url = NULL;
    curl_easy_getinfo(transfer->easy, CURLINFO_RESPONSE_CODE, &request->status);
    curl_easy_getinfo(transfer->easy, CURLINFO_EFFECTIVE_URL, &final_url);
    request->final_url = final_url ? http_follow(request->url, final_url) : NULL;
    long status = request->status;
    request->whole_size = transfer->whole_size;
    *out = ok && (status == 200 || (status == 206 && request->length)) ? &transfer->stream : NULL;
    if (*out)
        return true;
    transfer_close(&transfer->stream);
    if (!ok || (status == 416 && request->length) ||
        (request->optional && (status == 403 || status == 404)))
        return ok;
    err_set(e, ERR_DOWNLOAD, "cannot download %s (HTTP status %ld)", request->url, status);
    if (status == 401 || status == 403)
        return err_fix(e, "give a valid user and password, in the URL or in ~/.netrc");
    if (status == 407)
        return err_fix(e, "give the proxy's user and password in the proxy variable");
    return err_fix(e, "check the address, try again later, or pass another --from");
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
