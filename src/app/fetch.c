#include "app/fetch.h"

#include "base/path.h"
#include "catalog/partners.h"
#include "resolve/companion.h"
#include "resolve/fallback.h"
#include "resolve/simulator.h"

struct saver {
    const struct fetch_request *request;
    struct resolver resolver;
    struct transaction transaction;
    struct fetch_result *result;
    struct strings files;
};

static struct plan plan_download(struct tree *tree, const char *folder)
{
    const struct release *release = tree->offer.release;
    struct plan plan = {0};
    plan_claim(&plan, (struct claim){CLAIM_FOLDER, folder, LOCK_MODE_EXCLUSIVE, .create = true});
    struct step *download = plan_step(&plan, STEP_DOWNLOAD);
    download->tree = tree;
    download->path = folder;
    if (release->untested) {
        struct step *pin = plan_step(&plan, STEP_SAVE);
        pin->path = path_join(folder, resolve_pin_file(release));
        pin->text = resolve_pin_text(release);
    }
    return plan;
}

static bool attempt(void *context, const struct request *request, bool *try_another, struct err *e)
{
    struct saver *saver = context;
    struct tree *tree = MEM_NEW(struct tree);
    if (!resolve_release(&saver->resolver, request, tree, try_another, e))
        return false;
    for (;;) {
        struct plan plan = plan_download(tree, saver->result->folder);
        if (transaction_apply(&saver->transaction, &plan, e))
            break;
        if (!resolve_again(&saver->resolver, request, tree, e))
            return false;
    }
    list_add(&saver->result->releases, tree->offer.release);
    LIST_EACH (const struct download, download, &tree->offer.downloads) {
        if (!str_listed(&saver->files, download->package->file))
            list_add(&saver->result->packages, download->package);
        list_add(&saver->files, download->package->file);
    }
    return true;
}

/* Saves an add-on too, and only warns if that fails. A source that has only runtimes, such as a
 * Python index, must still work. */
static void save_too(struct saver *saver, const char *addon)
{
    const struct request extra = {.runtime = catalog_runtime(saver->resolver.catalog, addon)};
    struct err e = {0};
    LIST_EACH (const struct request, request, &saver->request->runtimes)
        if (request->runtime == extra.runtime)
            return;
    if (extra.runtime && !attempt(saver, &extra, &(bool){false}, &e))
        say_warning(saver->resolver.events, "%s was not saved: %s", addon, e.message);
}

static void save_companions(struct saver *saver)
{
    struct release_list saved = {0};
    list_extend(&saved, &saver->result->releases);
    LIST_EACH (const struct release, release, &saved) {
        const struct request companion =
            companion_request(saver->resolver.catalog, release, &saver->request->runtimes);
        struct err e = {0};
        if (companion.runtime && !attempt(saver, &companion, &(bool){false}, &e))
            say_warning(saver->resolver.events, "%s", companion_warning(&companion, &e));
    }
}

static bool save_simulator(struct saver *saver, struct err *e)
{
    const struct request request = {.runtime = simulator_for(&saver->resolver, NULL)};
    struct release_list *releases = &saver->result->releases;
    LIST_EACH (const struct release, release, releases)
        if (request.runtime && str_equal(release->runtime, request.runtime->name))
            return true;
    if (!request.runtime)
        return true;
    if (!attempt(saver, &request, &(bool){false}, e))
        return simulator_is_missing(request.runtime, e);
    saver->result->simulator = releases->items[releases->count - 1];
    return true;
}

bool app_fetch(const struct app *app, const struct fetch_request *request, struct fetch_result *out,
               struct err *e)
{
    struct saver saver = {request, .result = out};
    *out = (struct fetch_result){0};
    if (!app_resolve(request->folder, &out->folder, e) ||
        !app_resolver(app, &request->sources, request->target, &saver.resolver, e))
        return false;
    saver.transaction =
        (struct transaction){app->events, request->dry_run, .fetcher = saver.resolver.fetcher};
    struct request_list wanted = partners_complete(&request->runtimes);
    wanted = companion_match(&saver.resolver, &wanted);
    bool ok = true;
    LIST_EACH (const struct request, named, &wanted)
        ok = ok && resolve_with_fallback(&saver.resolver, named, attempt, &saver, e);
    if (ok)
        save_companions(&saver);
    ok = ok && (!request->sanitize || save_simulator(&saver, e));
    if (ok)
        save_too(&saver, BUILD_KIT);
    transaction_unlock(&saver.transaction);
    fetcher_release(saver.resolver.fetcher);
    return ok;
}
