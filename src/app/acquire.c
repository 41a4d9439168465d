#include "app/acquire.h"

#include "base/path.h"
#include "os/fs.h"
#include "os/interrupt.h"
#include "os/sha256.h"
#include "os/sys.h"
#include "store/derive.h"
#include "unpack/unpack.h"

#include <string.h>

bool acquire_open(const struct app *app, const struct store *store, struct err *e)
{
    if (!store->writer.sudo && !fs_can_write(store->root)) {
        err_set(e, ERR_DISK, "cannot write to the root %s", store->root);
        return err_fix(e, "pass --root with a folder that you can write");
    }
    /* The steps under sudo get paths that are resolved already. */
    if (store->writer.sudo && app->options->root && !fs_has_no_planted_link(app->options->root, e))
        return false;
    return app->options->dry_run ||
           (store_lock(store->writer, store->root, app->events, e) && store_sweep(store, e));
}

/* A link does not help a runtime that dislikes its path, so the tree itself goes elsewhere. */
static bool place_tree(const struct runtime *runtime, const struct store *store, bool system,
                       struct receipt *receipt, struct err *e)
{
    const char *id = release_id(&receipt->release);
    receipt->tree = receipt_usual_tree(store->root, id);
    const char *problem = choose_path_problem(runtime, &receipt->release, receipt->tree);
    if (!problem)
        return true;
    struct strings homes = system ? (struct strings){0} : host_job_roots();
    if (system)
        list_add(&homes, sys_place(PLACE_SYSTEM_ROOT));
    list_add(&homes, sys_place(PLACE_SPARE_ROOT));
    LIST_EACH (const char, home, &homes) {
        const char *folder = fs_resolve(path_join(home, "diverted"));
        receipt->tree = str_format("%s/%s-%.12s", folder, id, sha256_of_text(store->root));
        receipt->diverted = true;
        if (!choose_path_problem(runtime, &receipt->release, receipt->tree) &&
            (!sys_target()->unix_permissions || !fs_unsafe_part(folder)) &&
            (store->writer.sudo || fs_can_write(folder)))
            return true;
    }
    err_set(e, ERR_DISK, "%s cannot run in %s, and no other folder of yours suits it", id, problem);
    return err_fix(e, "pass another --root");
}

static bool unpack_sink(void *unpacker, const struct package *package, const struct span *span,
                        struct stream *bytes, struct err *e)
{
    return package->spans.count ? unpack_pinned_wheel(unpacker, package, span, bytes, e)
                                : unpack_package(unpacker, package, bytes, e);
}

static int by_path(const void *a, const void *b)
{
    return strcmp((*(const struct tree_file *const *)a)->path,
                  (*(const struct tree_file *const *)b)->path);
}

static bool fill_stage(const struct chooser *chooser, const struct offer *offer, const char *stage,
                       struct receipt *receipt, struct err *e)
{
    struct unpacker unpacker = {.folder = stage};
    if (!download_all(&offer->downloads, true, unpack_sink, &unpacker, &chooser->fetcher->network,
                      e) ||
        !unpack_finish(&unpacker, e))
        return false;
    receipt->files = unpacker.files;
    list_sort(&receipt->files, by_path);
    if (receipt_find(receipt, receipt->release.library))
        return true;
    err_set(e, ERR_USAGE, "the packages hold no %s driver", receipt->release.runtime);
    const struct runtime *runtime =
        catalog_runtime(&chooser->app->catalog, receipt->release.runtime);
    const char *archives = runtime ? runtime->archive.description : NULL;
    return archives && err_fix(e, "with --url, give %s, for this system", archives);
}

static bool acquire_offer(const struct chooser *chooser, const struct store *store, bool system,
                          struct choice *choice, struct acquired *out, struct err *e)
{
    const struct app *app = chooser->app;
    struct receipt *receipt = &out->receipt;
    struct offer *offer = &choice->offer;
    *receipt = (struct receipt){*offer->release, .root = store->root};
    out->downloads = offer->downloads;
    out->cached = offer->cached;
    receipt->release.packages = (struct package_list){0};
    LIST_EACH (const struct download, download, &offer->downloads)
        list_add(&receipt->release.packages, download->package);
    if (!place_tree(out->runtime, store, system, receipt, e))
        return false;
    if (app->options->dry_run) {
        receipt_foresee(receipt);
        return true;
    }
    offer_announce(offer, app->events);
    if (!offer_collect(chooser->fetcher, offer, e))
        return false;
    const char *stage = NULL;
    interrupt_hold();
    bool ok = store_stage(store, receipt, &stage, e) &&
              fill_stage(chooser, offer, stage, receipt, e) &&
              store_publish(store, receipt, stage, e);
    if (!ok)
        store_sweep(store, &(struct err){0});
    interrupt_release();
    return ok;
}

bool acquire(const struct chooser *chooser, const struct store *store, bool system,
             struct choice *choice, struct acquired *out, struct err *e)
{
    const struct options *options = chooser->app->options;
    struct receipt *receipt = &out->receipt;
    *out = (struct acquired){choice->request.runtime, .fresh = !choice->installed};
    if (choice->installed) {
        *receipt = *choice->installed;
        return options->dry_run || (!options->verify && derive_is_current(receipt)) ||
               derive_files(store->writer, receipt, receipt->tree, e);
    }
    while (!acquire_offer(chooser, store, system, choice, out, e))
        if (!choose_again(chooser, choice, e))
            return false;
    return true;
}

bool acquire_with_fallback(const struct app *app, const struct request *request,
                           const struct target *target, runtime_attempt *attempt, void *context,
                           struct err *e)
{
    bool try_another = false;
    if (request && request->runtime)
        return attempt(context, request, &try_another, e);
    struct runtime_list order = catalog_auto(&app->catalog, target);
    if (app->options->urls.count)
        order.count = 1;
    struct err first = {0};
    for (size_t i = 0; i < order.count; i++) {
        try_another = false;
        if (attempt(context, &(struct request){.runtime = order.items[i]}, &try_another, e))
            break;
        /* A source that has none of them gets one message, and a failed check outranks it. */
        if (!first.kind || e->kind == ERR_CHECK || (!try_another && first.kind != ERR_CHECK))
            first = *e;
        if (!try_another || i + 1 == order.count)
            return err_store(e, first);
        const struct runtime *next = order.items[i + 1];
        if (e->kind == ERR_CHECK)
            say_warning(app->events, "%s\nTrying %s instead.", e->message, next->title);
        else
            say_detail(app->events, "%s; trying %s", e->message, next->title);
    }
    return true;
}
