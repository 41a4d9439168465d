#include "fetch/source.h"

#include "base/path.h"
#include "fetch/conda_index.h"
#include "fetch/url.h"
#include "fetch/wheel_index.h"
#include "os/fs.h"
#include "os/sys.h"

#include <string.h>

bool source_init(struct source *source, const char *text, struct err *e)
{
    *source = (struct source){.location = text, .remote = url_is_http(text)};
    if (source->remote) {
        source->location = str_replace(text, " ", "%20");
        return true;
    }
    if (str_starts(text, "file://")) {
        struct strings parts = str_split(text + strlen("file://"), "/");
        source->location = "/";
        LIST_EACH (const char, part, &parts)
            source->location = path_join(source->location, url_file_name(part));
        if (sys_target()->drive_letters && str_glob("/*:/**", source->location))
            source->location++;
    } else if (strstr(text, "://")) {
        return err_set(e, ERR_USAGE, "%s is neither a path nor an http or https URL", text);
    } else if (sys_target()->drive_letters) {
        source->location = str_replace(text, "\\", "/");
    }
    return true;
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

static bool read_and_close(struct stream *stream, const char **text, struct err *e)
{
    *text = NULL;
    if (!stream)
        return true;
    struct buf content = {0};
    bool ok = stream_drain(stream, &content, JSON_SIZE_LIMIT, e);
    stream->close(stream);
    *text = buf_finish(&content);
    return ok;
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
    return source_open(source, path, &stream, e) && read_and_close(stream, text, e);
}

bool source_wheels(struct source *source, const char *project, struct wheel_link_list *links,
                   struct err *e)
{
    *links = (struct wheel_link_list){0};
    struct http_request request = {.url = url_below(source->location, path_join(project, "")),
                                   .accept = WHEEL_INDEX_ACCEPT};
    struct stream *stream = NULL;
    const char *page = NULL;
    if (!source->remote) {
        if (!source_read(source, path_join(project, "index.html"), &page, e))
            return false;
    } else if (!open_remote(source, &request, &stream, e) || !read_and_close(stream, &page, e)) {
        return false;
    }
    struct wheel_link_list found = wheel_index_parse(page ? page : "");
    LIST_EACH (struct wheel_link, link, &found) {
        if (source->remote)
            link->href = url_follow(request.final_url, link->href);
        else
            link->href = path_join(path_join(source->location, project), link->href);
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
    return *location || try_path(source, package->file, location, e);
}
