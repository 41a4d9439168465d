#include "fetch/http/url.h"

#include "base/path.h"
#include "base/str.h"

#include <curl/curl.h>
#include <string.h>

bool url_is_https(const char *location)
{
    return str_starts(str_lower(location), "https://");
}

bool url_is_http(const char *location)
{
    return str_starts(str_lower(location), "http://") || url_is_https(location);
}

const char *url_below(const char *url, const char *path)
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

static const char *server_of(CURLU *url)
{
    return str_format("%s://%s:%s", url_part(url, CURLUPART_SCHEME, 0),
                      url_part(url, CURLUPART_HOST, 0),
                      url_part(url, CURLUPART_PORT, CURLU_DEFAULT_PORT));
}

const char *url_server(const char *text)
{
    CURLU *url = curl_url();
    const char *server =
        curl_url_set(url, CURLUPART_URL, text, 0) == CURLUE_OK ? server_of(url) : "";
    curl_url_cleanup(url);
    return server;
}

const char *url_follow(const char *page, const char *link)
{
    const char *result = NULL;
    CURLU *url = curl_url();
    if (curl_url_set(url, CURLUPART_URL, page, 0) == CURLUE_OK) {
        const char *server = server_of(url), *user = url_part(url, CURLUPART_USER, 0);
        const char *password = url_part(url, CURLUPART_PASSWORD, 0);
        if (curl_url_set(url, CURLUPART_URL, link, 0) == CURLUE_OK) {
            if (!url_part(url, CURLUPART_USER, 0) && str_equal(server, server_of(url))) {
                curl_url_set(url, CURLUPART_USER, user, 0);
                curl_url_set(url, CURLUPART_PASSWORD, password, 0);
            }
            result = url_part(url, CURLUPART_URL, 0);
        }
    }
    curl_url_cleanup(url);
    return result && url_is_http(result) ? result : NULL;
}

const char *url_file_name(const char *url)
{
    char *decoded = curl_easy_unescape(NULL, path_name(str_before(url, "?#")), 0, NULL);
    const char *name = str_copy(decoded ? decoded : "");
    curl_free(decoded);
    return name;
}
