#include "fetch/find/fetcher.h"

#include "base/path.h"
#include "base/text.h"
#include "fetch/find/conda_channel.h"
#include "fetch/find/wheel_index.h"
#include "fetch/http/transfer.h"
#include "fetch/http/url.h"
#include "os/fs.h"
#include "os/thread.h"

#include "default_indexes.h"

enum { LOOKUPS = 4 };

bool fetcher_init(struct fetcher *fetcher, const struct strings *from, bool offline, double timeout,
                  struct events *events, struct err *e)
{
    *fetcher = (struct fetcher){{events, .timeout = timeout}, .offline = offline};
    transfer_init();
    LIST_EACH (const char, text, from) {
        struct source *source = MEM_NEW(struct source);
        if (!source_init(source, text, e))
            return false;
        source->network = &fetcher->network;
        source->offline = offline;
        if (!source->remote || !offline)
            list_add(&fetcher->from, source);
    }
    return true;
}

void fetcher_release(struct fetcher *fetcher)
{
    transfer_hang_up();
    fs_drop_scratch(fetcher->scratch);
    fetcher->scratch = NULL;
}

static bool uses_from(const struct fetcher *fetcher)
{
    return fetcher->from.count || fetcher->offline;
}

static struct client *client_for(struct fetcher *fetcher, enum origin origin)
{
    static bool (*const FIND[])(struct client *) = {client_find_pip, client_find_conda,
                                                    client_find_apt};
    if (uses_from(fetcher) || origin >= ORIGIN_ARCHIVE)
        return NULL;
    if (!fetcher->clients[origin]) {
        struct client *client = MEM_NEW(struct client);
        client->events = fetcher->network.events;
        client->timeout = fetcher->network.timeout;
        fetcher->clients[origin] = FIND[origin](client) ? client : NULL;
    }
    return fetcher->clients[origin];
}

/* A user who has pointed their client at an index of their own gets that one. */
static struct source_list sources_for(struct fetcher *fetcher, enum origin origin)
{
    static const char *const URLS[COUNT(fetcher->defaults)] = {
        [ORIGIN_WHEEL] = DEFAULT_WHEEL_INDEX, [ORIGIN_CONDA] = DEFAULT_CONDA_CHANNEL};
    const char *url = URLS[origin];
    if (uses_from(fetcher) || !url || !*url)
        return fetcher->from;
    struct source_list *sources = fetcher->defaults[origin];
    if (sources)
        return *sources;
    sources = fetcher->defaults[origin] = MEM_NEW(struct source_list);
    struct client *client = client_for(fetcher, origin);
    struct source *source = MEM_NEW(struct source);
    if ((!client || !client->has_own_index(client)) && source_init(source, url, &(struct err){0})) {
        source->network = &fetcher->network;
        list_add(sources, source);
    }
    return *sources;
}

static void keep_first(struct err *first, const struct err *e)
{
    if (!first->kind)
        *first = *e;
}

bool fetcher_give_folder(struct fetcher *fetcher, struct client *client, struct err *e)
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

/* The search for one package. */
struct task {
    const struct source_list *sources;
    const struct release *release;
    struct download download;
    struct err fatal;
};
LIST_TYPE(task_list, struct task);

static void locate(void *item)
{
    struct task *task = item;
    struct download *download = &task->download;
    LIST_EACH (struct source, source, task->sources) {
        struct err *failure = &source->failures[task->release->origin], e = {0};
        thread_enter();
        bool skipped = failure->kind || download->location || task->fatal.kind;
        thread_leave();
        if (skipped)
            continue;
        if (source_locate(source, task->release, download->package, &download->location, &e)) {
            download->source = download->location ? source : NULL;
            continue;
        }
        thread_enter();
        keep_first(e.kind == ERR_DOWNLOAD ? failure : &task->fatal, &e);
        thread_leave();
    }
}

static bool offer_from(const struct source_list *sources, bool offline,
                       const struct strings *present, struct offer *offer, struct err *e)
{
    struct strings used = {0};
    struct task_list tasks = {0};
    uint64_t size = 0;
    LIST_EACH (const struct package, package, &offer->release->packages) {
        struct task *task = MEM_NEW(struct task);
        *task = (struct task){sources, offer->release, .download.package = package};
        list_add(&tasks, task);
        size += package->size;
    }
    for (size_t i = 0; i < tasks.count; i++) {
        /* Look up the first package before the rest: most sources that lack one package lack them
         * all. */
        if (i < 2)
            thread_each_item((void **)tasks.items + i, i ? tasks.count - 1 : 1,
                             sources->count &&
                                     pace_is_worth_splitting(sources->items[0]->network, size)
                                 ? MOST_CONNECTIONS
                                 : LOOKUPS,
                             locate);
        struct task *task = tasks.items[i];
        struct download *download = &task->download;
        const struct package *package = download->package;
        if (task->fatal.kind)
            return err_store(e, task->fatal);
        if (!download->location && package->url && (!offline || !url_is_http(package->url)))
            download->location = package->url;
        if (download->location) {
            str_list_once(&used, download->source ? download->source->location : package->url);
            list_add(&offer->downloads, download);
        } else if (!str_listed(present, package->supplies)) {
            offer->lacking = offer->downloads.count ? package->file : NULL;
            offer->downloads = (struct download_list){0};
            break;
        }
    }
    offer->via = str_join(&used, " and ");
    return true;
}

bool fetcher_offer_cached(const struct fetcher *fetcher, const struct strings *present,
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
            say_warning(fetcher->network.events, "%s is damaged, so the cache is not used", path);
            return false;
        } else if (!str_listed(present, package->supplies)) {
            return false;
        }
    }
    *offer = cached;
    return true;
}

/* As fetcher_offer, for a release whose packages all come from `release->origin`. */
static bool offer_of_origin(struct fetcher *fetcher, const struct release *release,
                            const struct strings *present, struct offer *offer, struct err *e)
{
    *offer = (struct offer){.release = release};
    struct source_list sources = sources_for(fetcher, release->origin);
    if (!offer_from(&sources, fetcher->offline, present, offer, e))
        return false;
    LIST_EACH (const struct source, source, &sources)
        keep_first(&offer->failure, &source->failures[release->origin]);
    struct client *client = offer->downloads.count ? NULL : client_for(fetcher, release->origin);
    if (client)
        keep_first(&offer->failure, &client->failure);
    if (!client || client->failure.kind)
        return true;
    offer->client = client;
    offer->via = client->name;
    LIST_EACH (const struct package, package, &release->packages)
        offer_add(offer, package, NULL);
    LIST_EACH (struct download, download, &offer->downloads)
        download->client = client;
    return true;
}

bool fetcher_offer(struct fetcher *fetcher, const struct release *release,
                   const struct strings *present, struct offer *offer, struct err *e)
{
    struct strings routes = {0};
    *offer = (struct offer){.release = release};
    if (fetcher_offer_cached(fetcher, present, offer))
        return true;
    for (enum origin origin = 0; origin < ORIGIN_FOUND; origin++) {
        struct release some = *release;
        struct offer part;
        some.origin = origin;
        some.packages = (struct package_list){0};
        LIST_EACH (const struct package, package, &release->packages)
            if (release_package_origin(release, package) == origin)
                list_add(&some.packages, package);
        if (!some.packages.count)
            continue;
        if (!offer_of_origin(fetcher, &some, present, &part, e))
            return false;
        keep_first(&offer->failure, &part.failure);
        if (!part.downloads.count) {
            bool has_some = part.lacking || (!offer->downloads.count && origin == release->origin);
            offer->lacking = has_some ? part.lacking : some.packages.items[0]->file;
            offer->downloads = (struct download_list){0};
            return true;
        }
        list_extend(&offer->downloads, &part.downloads);
        str_list_once(&routes, part.via);
        offer->client = part.client ? part.client : offer->client;
    }
    offer->via = str_join(&routes, " and ");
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

bool offer_refresh(struct offer *offer, struct events *events, const struct err *e)
{
    LIST_EACH (struct download, download, &offer->downloads) {
        if (download->fault != DOWNLOAD_WRONG || download->fresh)
            continue;
        say_warning(events, "%s; getting it afresh", e->message);
        return download->fresh = true;
    }
    return false;
}

bool offer_drop_route(const struct offer *offer, const struct err *e)
{
    if (offer->client && e->kind == ERR_DOWNLOAD && offer->client->refresh &&
        offer->client->refresh(offer->client))
        return true;
    struct err *failure = offer->client && e->kind == ERR_DOWNLOAD ? &offer->client->failure : NULL;
    LIST_EACH (const struct download, download, &offer->downloads)
        if (download->fault == DOWNLOAD_LOST && download->source)
            failure = &download->source
                           ->failures[release_package_origin(offer->release, download->package)];
    if (failure)
        *failure = *e;
    return failure;
}

static bool resolve_wheels(struct source *source, const struct lookup *lookup,
                           struct package_list *packages, struct err *e)
{
    struct package_list found = {0};
    LIST_EACH (const char, seed, &lookup->seeds) {
        struct wheel_link_list links = {0};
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

bool fetcher_resolve(struct fetcher *fetcher, const struct lookup *lookup,
                     struct package_list *packages, struct err *e)
{
    struct source_list sources = sources_for(fetcher, lookup->origin);
    struct err first = {0}, unsolved = {0};
    *packages = (struct package_list){0};
    LIST_EACH (struct source, source, &sources) {
        struct err *failure = &source->failures[lookup->origin];
        struct package_list found = {0};
        if (!failure->kind && lookup->origin == ORIGIN_WHEEL)
            resolve_wheels(source, lookup, &found, failure);
        if (!failure->kind && lookup->origin == ORIGIN_CONDA)
            conda_channel_resolve(source, &fetcher->scratch, lookup, &found, &unsolved, failure);
        if (failure->kind && failure->kind != ERR_DOWNLOAD)
            return err_store(e, *failure);
        keep_first(&first, failure);
        if (!failure->kind && found.count) {
            *packages = found;
            return true;
        }
    }
    bool answered = sources.count && !first.kind && !unsolved.kind;
    struct client *client = answered ? NULL : client_for(fetcher, lookup->origin);
    if (client &&
        (!fetcher_give_folder(fetcher, client, e) || !client->resolve(client, lookup, packages, e)))
        return false;
    if (unsolved.kind && !packages->count)
        return err_store(e, unsolved);
    return client || !first.kind || err_store(e, first);
}

bool fetcher_read(struct fetcher *fetcher, const char *file, const char **text, struct err *e)
{
    size_t failures = 0;
    *text = NULL;
    LIST_EACH (struct source, source, &fetcher->from) {
        if (*text || source_read(source, file, text, e))
            continue;
        *text = NULL;
        if (e->kind != ERR_DOWNLOAD || ++failures == fetcher->from.count)
            return false;
        say_warning(fetcher->network.events, "%s", e->message);
    }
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
    struct strings places = {0};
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
    return err_fix(
        e, "check --from; a folder needs what `ocl-setup fetch %s --to DIR` saves from an index",
        what);
}
