#include "app/lock.h"

#include "catalog/partners.h"
#include "catalog/parts.h"
#include "report/lock.h"
#include "resolve/companion.h"
#include "resolve/simulator.h"

/* Adds the catalogue's releases of one version, for every target. A version that the catalogue
 * lacks is resolved for one target only. */
static bool pin(const struct resolver *resolver, const struct request *request,
                struct release_list *releases, struct err *e)
{
    struct release_list here = catalog_candidates(request, resolver->target);
    const struct release *model = here.count ? here.items[0] : NULL;
    bool archives = resolver->sources->urls.count && !request->runtime->addon;
    if (!model || archives) {
        struct tree tree;
        if (!resolve_release(resolver, request, &tree, &(bool){false}, e))
            return false;
        model = tree.offer.release;
        list_add(releases, model);
    }
    LIST_EACH (const struct release, release, &request->runtime->releases)
        if (!archives && str_equal(release->version, model->version))
            list_add(releases, parts_select(release, &request->parts));
    return true;
}

static bool pin_all(const struct resolver *resolver, const struct request_list *requests,
                    struct release_list *releases, struct err *e)
{
    struct strings names = {0};
    LIST_EACH (const struct request, asked, requests) {
        struct request request = *asked;
        if (!request.runtime)
            request.runtime = catalog_auto(resolver->catalog, resolver->target).items[0];
        if (str_listed(&names, request.runtime->name))
            return err_set(e, ERR_USAGE, "%s is named twice, and a lock holds one version",
                           request.runtime->name);
        list_add(&names, request.runtime->name);
        if (!pin(resolver, &request, releases, e))
            return false;
    }
    const struct request kit = {.runtime = catalog_runtime(resolver->catalog, BUILD_KIT)};
    if (kit.runtime && !str_listed(&names, BUILD_KIT) && !pin(resolver, &kit, releases, e))
        say_warning(resolver->events, "the build kit is not locked: %s", e->message);
    return true;
}

static bool pin_simulator(const struct resolver *usual, const struct release_list *pinned,
                          struct release_list *releases, struct err *e)
{
    const struct resolver resolver = simulator_resolver(usual);
    const struct request request = {.runtime = simulator_for(&resolver, NULL)};
    if (!request.runtime)
        return true;
    LIST_EACH (const struct release, release, pinned)
        if (str_equal(release->runtime, request.runtime->name))
            return true;
    return pin(&resolver, &request, releases, e) || simulator_is_missing(request.runtime, e);
}

bool app_lock(const struct app *app, const struct lock_request *request,
              struct release_list *releases, struct err *e)
{
    struct resolver resolver;
    if (!app_resolver(app, &request->sources, request->target, &resolver, e))
        return false;
    struct request_list wanted = partners_complete(&request->runtimes);
    /* A companion is locked only if it is named. Only then must we ask the sources for a version
     * that has both. */
    LIST_EACH (const struct request, one, &request->runtimes)
        LIST_EACH (const struct request, other, &request->runtimes)
            if (one->runtime && other->runtime &&
                str_equal(one->runtime->companion, other->runtime->name))
                wanted = companion_match(&resolver, &wanted);
    struct release_list simulator = {0};
    bool ok = pin_all(&resolver, &wanted, releases, e) &&
              (!request->sanitize || pin_simulator(&resolver, releases, &simulator, e));
    fetcher_release(resolver.fetcher);
    cJSON *json = lock_to_json(releases);
    if (simulator.count)
        cJSON_AddItemToObject(json, LOCK_SIMULATOR, lock_to_json(&simulator));
    list_extend(releases, &simulator);
    struct plan plan = {0};
    struct step *save = plan_step(&plan, STEP_SAVE);
    save->path = request->file;
    save->text = json_print_for_diffs(json);
    return ok && transaction_apply(&(struct transaction){app->events, .dry_run = request->dry_run},
                                   &plan, e);
}
