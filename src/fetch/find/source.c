#include "fetch/find/source.h"

#include "base/path.h"
#include "fetch/find/conda_index.h"
#include "fetch/find/wheel_index.h"
#include "fetch/http/url.h"
#include "os/fs.h"
#include "os/sys.h"

#include <string.h>

static bool is_file_url(const char *text)
{
    return str_starts(str_lower(text), "file:/");
}

/* Joins the path of a URL to a folder, and decodes it. */
static const char *join_decoded(const char *folder, const char *path)
{
    struct strings parts = str_split(path, "/");
    for (size_t i = 0; i < parts.count; i++)
        parts.items[i] = url_file_name(parts.items[i]);
    return path_join(folder, str_join(&parts, "/"));
}

static const char *file_url_path(const char *url)
{
    static const char HERE[] = "file://localhost/";
    url += str_starts(str_lower(url), HERE) ? strlen(HERE) : strlen("file:");
    const char *path = join_decoded("/", url);
    return path + (sys_target()->drive_letters && str_glob("/*:/**", path));
}

bool source_init(struct source *source, const char *text, struct err *e)
{
    *source = (struct source){.location = text, .remote = url_is_http(text)};
    if (source->remote)
        source->location = str_replace(text, " ", "%20");
    else if (is_file_url(text))
        source->location = file_url_path(text);
    else if (strstr(text, "://"))
        return err_set(e, ERR_USAGE, "%s is neither a path nor an http or https URL", text);
    else if (sys_target()->drive_letters)
        source->location = str_replace(text, "\\", "/");
    return true;
}

const char *source_describe(const struct source *source, const char *path)
{
    return source->remote ? url_below(source->location, path) : path_join(source->location, path);
}

static bool open_remote(struct source *source, struct http_request *request, struct stream **out,
                        struct err *e)
{
    request->network = source->network;
    request->optional = true;
    bool ok = http_open(request, out, e);
    if (request->status == 403)
        source->forbidden = true;
    return ok;
}

static bool read_and_close(struct stream *stream, const char *name, const char **text,
                           struct err *e)
{
    *text = NULL;
    if (!stream)
        return true;
    struct buf content = {0};
    bool ok = stream_drain(stream, &content, JSON_SIZE_LIMIT, e);
    stream->close(stream);
    if (!ok) {
        buf_release(&content);
        return e->kind == ERR_INTEGRITY && err_wrap(e, "cannot use %s", name);
    }
    *text = buf_finish(&content);
    return true;
}

bool source_open(struct source *source, const char *path, struct stream **out, struct err *e)
{
    *out = NULL;
    if (source->remote) {
        struct http_request request = {.url = url_below(source->location, path), .accept = "*/*"};
        return open_remote(source, &request, out, e);
    }
    path = path_join(source->location, path);
    return fs_kind_followed(path) != FS_FILE || fs_open(path, out, e);
}

bool source_read(struct source *source, const char *path, const char **text, struct err *e)
{
    struct stream *stream = NULL;
    return source_open(source, path, &stream, e) &&
           read_and_close(stream, source_describe(source, path), text, e);
}

/* Where a link on a local page leads, as a browser or pip takes it; NULL if we cannot follow. */
static const char *follow_local(const struct source *source, const char *folder, const char *href)
{
    if (url_is_http(href))
        return source->offline ? NULL : url_follow(href, href);
    href = str_before(href, "?");
    if (is_file_url(href))
        return file_url_path(href);
    if (strstr(href, "://"))
        return NULL;
    return *href == '/' ? file_url_path(str_format("file:%s", href)) : join_decoded(folder, href);
}

bool source_wheels(struct source *source, const char *project, struct wheel_link_list *links,
                   struct err *e)
{
    *links = (struct wheel_link_list){0};
    const char *path = path_join(project, source->remote ? "" : "index.html");
    const char *name = source_describe(source, path), *page = NULL;
    struct http_request request = {.url = name, .accept = WHEEL_INDEX_ACCEPT};
    struct stream *stream = NULL;
    struct wheel_link_list found = {0};
    if (!(source->remote ? open_remote(source, &request, &stream, e)
                         : source_open(source, path, &stream, e)) ||
        !read_and_close(stream, name, &page, e))
        return false;
    if (!wheel_index_parse(page ? page : "", &found, e))
        return err_wrap(e, "cannot use %s", name);
    const char *folder = path_join(source->location, project);
    LIST_EACH (struct wheel_link, link, &found) {
        link->href = source->remote ? url_follow(request.final_url, link->href)
                                    : follow_local(source, folder, link->href);
        if (link->href)
            list_add(links, link);
    }
    return true;
}

static bool try_path(struct source *source, const char *path, const char **location, struct err *e)
{
    bool exists = false;
    const char *candidate = path_join(source->location, path);
    if (source->remote) {
        candidate = url_below(source->location, path);
        struct http_request request = {source->network, .url = candidate};
        if (!http_exists(&request, &exists, e))
            return false;
        if (request.status == 403)
            source->forbidden = true;
    } else {
        exists = fs_kind_followed(candidate) == FS_FILE;
    }
    *location = exists ? candidate : NULL;
    return true;
}

bool source_locate(struct source *source, const struct release *release,
                   const struct package *package, const char **location, struct err *e)
{
    *location = NULL;
    bool was_flat = source->remote && source->is_flat[release->origin];
    if (was_flat && (!try_path(source, package->file, location, e) || *location))
        return *location;
    struct wheel_link_list links = {0};
    if (release->origin == ORIGIN_WHEEL && !source_wheels(source, package->name, &links, e))
        return false;
    LIST_EACH (const struct wheel_link, link, &links)
        if (str_equal(link->file, package->file))
            *location = link->href;
    const char *subdir = release_packages_target(release)->conda_subdir;
    if (!*location && release->origin == ORIGIN_CONDA &&
        !try_path(source, path_join(subdir, package->file), location, e))
        return false;
    if (*location || was_flat)
        return true;
    bool ok = try_path(source, package->file, location, e);
    if (*location)
        source->is_flat[release->origin] = true;
    return ok;
}
