#include "app/early.h"

#include "fetch/get/collect.h"
#include "os/fs.h"
#include "os/sys.h"
#include "os/thread.h"

struct early {
    struct events silence;
    struct resolver resolver;
    struct offer offer;
    struct thread thread;
    bool ok;
};

static void ignore_message(struct events *self, enum event_level level, const char *text)
{
    (void)self, (void)level, (void)text;
}

static void ignore_progress(struct events *self, uint64_t done, uint64_t total, bool finished)
{
    (void)self, (void)done, (void)total, (void)finished;
}

static void run_client(void *argument)
{
    struct early *early = argument;
    early->ok = collect_from_client(early->resolver.fetcher, &early->offer);
}

/* Whether the runtime comes through another client than the add-on. Running the same client twice
 * would read its index twice. */
static bool has_other_origin(const struct app *app, const struct request *runtime,
                             enum origin origin)
{
    struct runtime_list choices = catalog_auto(&app->catalog, sys_target());
    struct request request = *runtime;
    if (!request.runtime && choices.count)
        request.runtime = choices.items[0];
    struct release_list releases =
        request.runtime ? catalog_candidates(&request, sys_target()) : (struct release_list){0};
    return releases.count && releases.items[0]->origin != origin;
}

struct early *early_start(const struct app *app, const struct resolver *resolver,
                          const struct request *addon, const struct request *runtime)
{
    struct early *early = MEM_NEW(struct early);
    struct release_list releases = catalog_candidates(addon, sys_target());
    struct fetcher *fetcher = MEM_NEW(struct fetcher);
    struct tree tree;
    struct err e = {0};
    if (resolver->sources->from.count || resolver->sources->offline || !releases.count ||
        !has_other_origin(app, runtime, releases.items[0]->origin))
        return NULL;
    *early = (struct early){{.message = ignore_message, .progress = ignore_progress},
                            *resolver,
                            .thread = {run_client, .argument = early}};
    *fetcher = (struct fetcher){{&early->silence, .timeout = resolver->sources->timeout},
                                .cache = resolver->fetcher->cache};
    early->resolver.fetcher = fetcher;
    early->resolver.events = &early->silence;
    if (resolve_release(&early->resolver, addon, &tree, &(bool){false}, &e) &&
        (early->offer = tree.offer).client && fetcher_give_folder(fetcher, tree.offer.client, &e) &&
        thread_start(&early->thread))
        return early;
    fetcher_release(fetcher);
    return NULL;
}

void early_finish(struct early *early, struct fetcher *fetcher)
{
    if (!fetcher)
        early->offer.client->stop = true;
    thread_join(&early->thread);
    if (fetcher && early->ok &&
        (fetcher->scratch || fs_make_scratch(&fetcher->scratch, &(struct err){0})))
        LIST_EACH (const struct download, download, &early->offer.downloads)
            fs_rename(download->location, path_join(fetcher->scratch, download->package->file),
                      &(struct err){0});
    fetcher_release(early->resolver.fetcher);
}
