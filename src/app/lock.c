#include "app/lock.h"

#include "app/choose.h"
#include "os/sys.h"
#include "replay/lock.h"

/* The catalogue's pins of one version. One that it lacks is resolved for one target. */
static bool pin(const struct chooser *chooser, const struct request *request,
                struct release_list *releases, struct err *e)
{
    struct release_list here = catalog_candidates(request, chooser->target);
    const struct release *model = here.count ? here.items[0] : NULL;
    bool archives = chooser->app->options->urls.count && !request->runtime->addon;
    if (!model || archives) {
        struct choice choice;
        if (!choose(chooser, request, &choice, e))
            return false;
        list_add(releases, model = choice.offer.release);
    }
    LIST_EACH (const struct release, release, &request->runtime->releases)
        if (!archives && str_equal(release->version, model->version))
            list_add(releases, release);
    return true;
}

bool app_lock(struct app *app, struct release_list *releases, struct err *e)
{
    const struct options *options = app->options;
    struct fetcher fetcher;
    struct chooser chooser = {app, &fetcher,
                              options->target ? target_find(options->target) : sys_target(),
                              .need_loader = true};
    struct strings names = {0};
    if (!app_fetcher(app, &fetcher, e))
        return false;
    bool ok = true;
    LIST_EACH (const struct request, asked, &app->requests) {
        struct request request = *asked;
        if (!request.runtime)
            request.runtime = catalog_auto(&app->catalog, chooser.target).items[0];
        if (str_listed(&names, request.runtime->name))
            ok = ok && err_set(e, ERR_USAGE, "%s is named twice, and a lock holds one version",
                               request.runtime->name);
        list_add(&names, request.runtime->name);
        ok = ok && pin(&chooser, &request, releases, e);
    }
    const struct request kit = {.runtime = catalog_runtime(&app->catalog, BUILD_KIT)};
    if (ok && kit.runtime && !str_listed(&names, BUILD_KIT) && !pin(&chooser, &kit, releases, e))
        say_warning(app->events, "the build kit is not locked: %s", e->message);
    fetcher_release(&fetcher);
    return ok && (options->dry_run ||
                  app_save(options->output, json_print_for_diffs(lock_to_json(releases)), e));
}
