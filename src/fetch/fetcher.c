#include "fetch/fetcher.h"

#include "base/path.h"
#include "base/text.h"
#include "fetch/conda_index.h"
#include "fetch/http.h"
#include "fetch/wheel_index.h"
#include "os/fs.h"

#include "default_indexes.h"

bool fetcher_init(struct fetcher *fetcher, const struct list *from, bool offline,
                  struct events *events, struct err *e)
{
    *fetcher = (struct fetcher){.events = events, .offline = offline};
    http_init();
    LIST_EACH (const char, text, from) {
        struct source *source = MEM_NEW(struct source);
        if (!source_init(source, text, e))
            return false;
        if (!source->remote || !offline)
            list_add(&fetcher->from, source);
    }
    return true;
}

void fetcher_release(struct fetcher *fetcher)
{
    fs_drop_scratch(fetcher->scratch);
    fetcher->scratch = NULL;
}

static bool uses_from(const struct fetcher *fetcher)
{
    return fetcher->from.count || fetcher->offline;
}

static struct list sources_for(const struct fetcher *fetcher, enum origin origin)
{
    if (uses_from(fetcher))
        return fetcher->from;
    const char *url = "";
    if (origin == ORIGIN_WHEEL && *DEFAULT_WHEEL_INDEX && !client_pip_has_own_index())
        url = DEFAULT_WHEEL_INDEX;
    if (origin == ORIGIN_CONDA && *DEFAULT_CONDA_CHANNEL && !client_conda_has_own_index())
        url = DEFAULT_CONDA_CHANNEL;
    struct list sources = {0};
    struct source *source = MEM_NEW(struct source);
    if (*url && !fetcher->default_failed[origin] && source_init(source, url, &(struct err){0}))
        list_add(&sources, source);
    return sources;
}

static struct client *client_for(struct fetcher *fetcher, enum origin origin)
{
    static bool (*const FIND[])(struct client *) = {client_find_pip, client_find_conda,
                                                    client_find_apt};
    if (uses_from(fetcher) || origin >= ORIGIN_ARCHIVE)
        return NULL;
    if (!fetcher->clients[origin]) {
        struct client *client = MEM_NEW(struct client);
        client->events = fetcher->events;
        fetcher->clients[origin] = FIND[origin](client) ? client : NULL;
    }
    return fetcher->clients[origin];
}

/* After a default index fails, the machine's client takes over if there is one. */
static bool client_takes_over(struct fetcher *fetcher, enum origin origin, const struct err *e)
{
    struct client *client = client_for(fetcher, origin);
    if (client) {
        say_warning(fetcher->events, "%s; trying %s", e->message, client->name);
        fetcher->default_failed[origin] = true;
    }
    return client;
}

static bool give_folder(struct fetcher *fetcher, struct client *client, struct err *e)
{
    if (!fetcher->scratch && !fs_make_scratch(&fetcher->scratch, e))
        return false;
    client->folder = path_join(fetcher->scratch, client->name);
    return fs_make_folders(client->folder, e);
}

void offer_add(struct offer *offer, const struct package *package, const char *location)
{
    struct download *download = MEM_NEW(struct download);
    *download = (struct download){package, .location = location};
    list_add(&offer->downloads, download);
}

static bool offer_from(const struct list *sources, bool offline, const struct list *present,
                       struct offer *offer, struct err *e)
{
    struct list used = {0};
    LIST_EACH (const struct package, package, &offer->release->packages) {
        const char *location = NULL;
        LIST_EACH (struct source, source, sources) {
            if (!source_locate(source, offer->release, package, &location, e))
                return false;
            if (location) {
                str_list_once(&used, source->location);
                offer_add(offer, package, location);
                break;
            }
        }
        if (!location && package->url && (!offline || !http_is_url(package->url))) {
            str_list_once(&used, location = package->url);
            offer_add(offer, package, location);
        }
        if (!location && !str_listed(present, package->supplies)) {
            offer->lacking = offer->downloads.count ? package->file : NULL;
            offer->downloads = (struct list){0};
            break;
        }
    }
    offer->via = str_join(&used, " and ");
    return true;
}

bool fetcher_offer_cached(const struct fetcher *fetcher, const struct list *present,
                          struct offer *offer)
{
    if (!fetcher->cache)
        return false;
    struct offer cached = {offer->release, .via = "the cache", .cached = true};
    LIST_EACH (const struct package, package, &offer->release->packages) {
        const char *path = path_join(fetcher->cache, package->file);
        if (download_is_saved(fetcher->cache, package)) {
            offer_add(&cached, package, path);
        } else if (fs_kind(path) != FS_MISSING) {
            say_warning(fetcher->events, "%s is damaged, so the cache is not used", path);
            return false;
        } else if (!str_listed(present, package->supplies)) {
            return false;
        }
    }
    *offer = cached;
    return true;
}

bool fetcher_offer(struct fetcher *fetcher, const struct release *release,
                   const struct list *present, struct offer *offer, struct err *e)
{
    *offer = (struct offer){.release = release};
    if (fetcher_offer_cached(fetcher, present, offer))
        return true;
    struct list sources = sources_for(fetcher, release->origin);
    if (!offer_from(&sources, fetcher->offline, present, offer, e)) {
        if (!client_takes_over(fetcher, release->origin, e))
            return false;
        offer->downloads = (struct list){0};
    }
    if (offer->downloads.count || !(offer->client = client_for(fetcher, release->origin)))
        return true;
    offer->via = offer->client->name;
    LIST_EACH (const struct package, package, &release->packages)
        offer_add(offer, package, NULL);
    return true;
}

void offer_announce(const struct offer *offer, struct events *events)
{
    const struct release *release = offer->release;
    uint64_t size = download_size(&offer->downloads);
    say_step(events, "Fetching %s %s%s from %s", release->runtime, release->version,
             size ? str_format(" (at most %s)", text_size(size)) : "", offer->via);
    if (release->untested && !release->addon)
        say_warning(events, "%s %s is not in the catalogue, so it is untested", release->runtime,
                    release->version);
}

bool offer_collect(struct fetcher *fetcher, struct offer *offer, struct err *e)
{
    struct client *client = offer->client;
    LIST_EACH (struct download, download, &offer->downloads)
        if (fetcher->cache && !offer->cached)
            download->keep = path_join(fetcher->cache, download->package->file);
    if (!client)
        return true;
    if (!give_folder(fetcher, client, e))
        return false;
    struct list missing = {0};
    LIST_EACH (const struct download, download, &offer->downloads)
        if (!client_file(client, download->package->file))
            list_add(&missing, download->package);
    if (missing.count &&
        !client->download(client, &missing, release_packages_target(offer->release), e))
        return false;
    LIST_EACH (struct download, download, &offer->downloads) {
        download->location = client_file(client, download->package->file);
        if (!download->location) {
            err_set(e, ERR_DOWNLOAD, "%s did not deliver %s", client->name,
                    download->package->file);
            return err_fix(e, "pass --from URL or --from DIR");
        }
    }
    return true;
}

static bool resolve_wheels(struct source *source, const struct lookup *lookup,
                           struct list *packages, struct err *e)
{
    struct list found = {0};
    LIST_EACH (const char, seed, &lookup->seeds) {
        struct list links = {0};
        if (!source_wheels(source, seed, &links, e))
            return false;
        const struct wheel_link *fit = NULL;
        LIST_EACH (const struct wheel_link, link, &links)
            if (wheel_fits(link->file, lookup->version, lookup->target))
                fit = link;
        if (!fit)
            return true;
        if (!fit->sha256) {
            err_set(e, ERR_INTEGRITY, "the index gives no SHA-256 for %s", fit->file);
            return err_fix(e, "install it with --url and --sha256");
        }
        struct package *package = MEM_NEW(struct package);
        *package =
            (struct package){seed, lookup->version, .file = fit->file, .sha256 = fit->sha256};
        list_add(&found, package);
    }
    *packages = found;
    return true;
}

static bool resolve_conda(struct source *source, const struct lookup *lookup, struct list *packages,
                          struct err *e)
{
    struct stream *repodata = NULL;
    if (!source_open(source, path_join(conda_subdir(lookup->target), "repodata.json"), &repodata,
                     e))
        return false;
    if (!repodata)
        return true;
    struct list records = {0};
    bool ok = conda_index_read(repodata, &lookup->names, &records, e);
    repodata->close(repodata);
    struct list chosen = conda_solve(&records, &lookup->seeds, lookup->version);
    LIST_EACH (const cJSON, record, &chosen)
        list_add(packages, conda_package(record));
    return ok;
}

bool fetcher_resolve(struct fetcher *fetcher, const struct lookup *lookup, struct list *packages,
                     struct err *e)
{
    *packages = (struct list){0};
    struct list sources = sources_for(fetcher, lookup->origin);
    bool ok = true;
    LIST_EACH (struct source, source, &sources) {
        if (lookup->origin == ORIGIN_WHEEL)
            ok = resolve_wheels(source, lookup, packages, e);
        if (lookup->origin == ORIGIN_CONDA)
            ok = resolve_conda(source, lookup, packages, e);
        if (!ok || packages->count)
            break;
    }
    if (ok ? sources.count > 0 : !client_takes_over(fetcher, lookup->origin, e))
        return ok;
    *packages = (struct list){0};
    struct client *client = client_for(fetcher, lookup->origin);
    return !client ||
           (give_folder(fetcher, client, e) && client->resolve(client, lookup, packages, e));
}

bool fetcher_read(struct fetcher *fetcher, const char *file, const char **text, struct err *e)
{
    *text = NULL;
    LIST_EACH (struct source, source, &fetcher->from)
        if (!*text && !source_read(source, file, text, e))
            return false;
    return true;
}

bool fetcher_explain(const struct fetcher *fetcher, const char *what, const char *lacking,
                     struct err *e)
{
    if (!fetcher->from.count) {
        err_set(e, ERR_DOWNLOAD, "cannot get %s: %s", what,
                fetcher->offline ? "it is not installed, and --offline forbids a download"
                                 : "this machine has no package client that offers it");
        return err_fix(e, "pass --from with a folder that `ocl-setup fetch` wrote%s",
                       fetcher->offline ? "" : ", a Python index or a conda channel");
    }
    struct list places = {0};
    bool forbidden = false;
    LIST_EACH (const struct source, source, &fetcher->from) {
        bool absent = !source->remote && fs_kind_followed(source->location) != FS_FOLDER;
        list_add(&places, str_format("%s%s", source->location, absent ? " (no such folder)" : ""));
        forbidden |= source->forbidden;
    }
    err_set(e, ERR_DOWNLOAD, "cannot find %s in %s%s", lacking ? lacking : what,
            str_join(&places, " or "), forbidden ? " (HTTP status 403)" : "");
    if (forbidden)
        return err_fix(e, "check the address and its credentials");
    return err_fix(e, "check --from, or fill a folder with `ocl-setup fetch %s --to DIR`", what);
}
