#include "app/fetch.h"

#include "app/acquire.h"
#include "base/path.h"
#include "os/fs.h"
#include "os/interrupt.h"
#include "os/sys.h"

struct saver {
    struct chooser chooser;
    struct fetched *result;
    struct strings files;
};

static const char *partial_path(const char *folder, const struct package *package)
{
    return path_join(folder, str_format(".%s.part", package->file));
}

static bool save_sink(void *folder, const struct package *package, const struct span *span,
                      struct stream *bytes, struct err *e)
{
    (void)span;
    struct fs_output file;
    const char *path = partial_path(folder, package);
    if (!fs_remove_tree(path, e) || !fs_create(path, false, &file, e))
        return false;
    return fs_finish(&file, fs_put_stream(&file, bytes, e), e);
}

static bool save(const struct saver *saver, struct offer missing, struct err *e)
{
    struct offer *offer = &missing;
    const struct app *app = saver->chooser.app;
    const char *folder = saver->result->folder;
    const struct download_list all = offer->downloads;
    offer->downloads = (struct download_list){0};
    LIST_EACH (struct download, download, &all)
        if (!download_is_saved(folder, download->package))
            list_add(&offer->downloads, download);
    bool ok = true;
    interrupt_hold();
    if (offer->downloads.count) {
        offer_announce(offer, app->events);
        ok = offer_collect(saver->chooser.fetcher, offer, e) &&
             download_all(&offer->downloads, false, save_sink, (void *)folder,
                          &saver->chooser.fetcher->network, e);
    }
    LIST_EACH (const struct download, download, &offer->downloads) {
        const char *partial = partial_path(folder, download->package);
        ok = ok && fs_rename(partial, path_join(folder, download->package->file), e);
        fs_remove_tree(partial, &(struct err){0});
    }
    interrupt_release();
    return ok && (!offer->release->untested ||
                  writer_write_text((struct writer){0},
                                    path_join(folder, choose_pin_file(offer->release)),
                                    choose_pin_text(offer->release), e));
}

static bool attempt(void *context, const struct request *request, bool *try_another, struct err *e)
{
    struct saver *saver = context;
    const struct app *app = saver->chooser.app;
    struct choice choice;
    if (!choose(&saver->chooser, request, &choice, e)) {
        *try_another = choice.unavailable;
        return false;
    }
    bool apply = !app->options->dry_run;
    if (apply && !store_lock((struct writer){0}, saver->result->folder, app->events, e))
        return false;
    while (apply && !save(saver, choice.offer, e))
        if (!choose_again(&saver->chooser, &choice, e))
            return false;
    list_add(&saver->result->releases, choice.offer.release);
    LIST_EACH (const struct download, download, &choice.offer.downloads) {
        if (!str_listed(&saver->files, download->package->file))
            list_add(&saver->result->packages, download->package);
        list_add(&saver->files, download->package->file);
    }
    return true;
}

/* A source of runtimes alone, such as a Python index, is still good for those. */
static void save_too(struct saver *saver, const char *addon)
{
    const struct app *app = saver->chooser.app;
    const struct request kit = {.runtime = catalog_runtime(&app->catalog, addon)};
    struct err e = {0};
    LIST_EACH (const struct request, request, &app->requests)
        if (request->runtime == kit.runtime)
            return;
    if (kit.runtime && !attempt(saver, &kit, &(bool){false}, &e))
        say_warning(app->events, "%s was not saved: %s", addon, e.message);
}

bool app_fetch(struct app *app, struct fetched *out, struct err *e)
{
    const struct options *options = app->options;
    const struct target *target = options->target ? target_find(options->target) : sys_target();
    struct fetcher fetcher;
    *out = (struct fetched){0};
    if (!app_resolve(options->to, &out->folder, e) || !app_fetcher(app, &fetcher, e))
        return false;
    /* The machine that installs them may have no loader, whatever this one has. */
    struct saver saver = {{app, &fetcher, target, .need_loader = true}, .result = out};
    bool ok = true;
    LIST_EACH (const struct request, request, &app->requests)
        ok = ok && acquire_with_fallback(app, request, target, attempt, &saver, e);
    LIST_EACH (const struct request, request, &app->requests)
        if (ok && request->runtime && request->runtime->companion)
            save_too(&saver, request->runtime->companion);
    if (ok)
        save_too(&saver, BUILD_KIT);
    fetcher_release(&fetcher);
    return ok;
}
