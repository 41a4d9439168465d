#include "app/fetch.h"

#include "app/acquire.h"
#include "base/path.h"
#include "os/fs.h"
#include "os/sha256.h"
#include "os/sys.h"

struct saver {
    struct chooser chooser;
    struct fetched *result;
};

static const char *partial_path(const char *folder, const struct package *package)
{
    return path_join(folder, str_format(".%s.part", package->file));
}

static bool save_sink(void *folder, const struct package *package, struct stream *bytes,
                      struct err *e)
{
    struct fs_writer file;
    const char *path = partial_path(folder, package);
    if (!fs_remove_tree(path, e) || !fs_create(path, false, &file, e))
        return false;
    const void *data = NULL;
    size_t size = 0;
    bool ok;
    while ((ok = bytes->read(bytes, &data, &size, e) && fs_put(&file, data, size, e)) && size)
        continue;
    return fs_finish(&file, ok, e);
}

static bool is_saved(const char *folder, const struct package *package)
{
    const char *digest = NULL;
    return sha256_of_file(path_join(folder, package->file), &digest, &(struct err){0}) &&
           str_equal(digest, package->sha256);
}

static bool save(const struct saver *saver, struct offer *offer, struct err *e)
{
    const struct app *app = saver->chooser.app;
    const char *folder = saver->result->folder;
    const struct list all = offer->downloads;
    offer->downloads = (struct list){0};
    LIST_EACH (const struct download, download, &all)
        if (!is_saved(folder, download->package))
            list_add(&offer->downloads, download);
    bool ok = true;
    if (offer->downloads.count) {
        offer_announce(offer, app->events);
        ok = offer_collect(saver->chooser.fetcher, offer, e) &&
             download_all(&offer->downloads, save_sink, (void *)folder, app->events, e);
    }
    LIST_EACH (const struct download, download, &offer->downloads) {
        const char *partial = partial_path(folder, download->package);
        ok = ok && fs_rename(partial, path_join(folder, download->package->file), e);
        fs_remove_tree(partial, &(struct err){0});
    }
    return ok &&
           (!offer->release->untested ||
            actor_write_text((struct actor){0}, path_join(folder, choose_pin_file(offer->release)),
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
    list_add(&saver->result->releases, choice.offer.release);
    LIST_EACH (const struct download, download, &choice.offer.downloads)
        list_add(&saver->result->packages, download->package);
    return app->options->dry_run ||
           (store_lock((struct actor){0}, saver->result->folder, app->events, e) &&
            save(saver, &choice.offer, e));
}

bool app_fetch(struct app *app, struct fetched *out, struct err *e)
{
    const struct options *options = app->options;
    const char *target = options->target ? options->target : sys_target();
    struct fetcher fetcher;
    *out = (struct fetched){.folder = fs_resolve(options->to)};
    if (!fetcher_init(&fetcher, &options->from, options->offline, app->events, e))
        return false;
    /* The machine that installs them may have no loader, whatever this one has. */
    struct saver saver = {{app, &fetcher, target, .need_loader = true}, out};
    bool ok = true;
    LIST_EACH (const struct request, request, &app->requests)
        ok = ok && acquire_with_fallback(app, request, target, attempt, &saver, e);
    fetcher_release(&fetcher);
    return ok;
}
