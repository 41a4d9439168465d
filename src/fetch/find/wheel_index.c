#include "fetch/find/wheel_index.h"

#include "catalog/release.h"
#include "fetch/http/url.h"

#include <string.h>

enum { LINK_LIMIT = 100000 };

static void add_link(struct wheel_link_list *links, const char *href, const char *file,
                     const char *sha256)
{
    if (!href)
        return;
    struct wheel_link *link = MEM_NEW(struct wheel_link);
    link->href = str_before(href, "#");
    link->file = file ? file : url_file_name(href);
    link->sha256 = sha256 && sha256_is_valid(str_lower(sha256)) ? str_lower(sha256) : NULL;
    list_add(links, link);
}

static void add_html_links(const char *page, struct wheel_link_list *links)
{
    const char *lower = str_lower(page);
    for (const char *at = lower; links->count <= LINK_LIMIT && (at = strstr(at, "href="));) {
        at += strlen("href=");
        const char *ends = *at == '"' ? "\"" : *at == '\'' ? "'" : " \t\r\n>";
        at += *at == *ends;
        size_t length = strcspn(at, ends);
        const char *href = str_replace(str_slice(page + (at - lower), length), "&amp;", "&");
        const char *digest = strstr(href, "#sha256=");
        add_link(links, href, NULL, digest ? digest + strlen("#sha256=") : NULL);
        at += length;
    }
}

bool wheel_index_parse(const char *page, struct wheel_link_list *links, struct err *e)
{
    *links = (struct wheel_link_list){0};
    if (page[strspn(page, " \t\r\n")] == '{' && !json_within_limits(page, e))
        return false;
    JSON_EACH (file, json_get(json_parse(page, &(struct err){0}), "files"))
        add_link(links, json_text(file, "url"), json_text(file, "filename"),
                 json_text(json_get(file, "hashes"), "sha256"));
    if (!links->count)
        add_html_links(page, links);
    return links->count <= LINK_LIMIT ||
           err_set(e, ERR_INTEGRITY, "it is over the limit of %d links", LINK_LIMIT);
}

bool wheel_fits(const char *file, const char *version, const struct target *target)
{
    struct strings parts = str_split(file, "-"), platforms = target_items(target->wheel_tags);
    if (parts.count < 5 || !str_ends(file, ".whl") || !str_equal(parts.items[1], version))
        return false;
    LIST_EACH (const char, platform, &platforms)
        if (strstr(parts.items[parts.count - 1], platform))
            return true;
    return false;
}
