#include "app/install.h"

#include "app/connect.h"
#include "os/sys.h"

struct installer {
    struct app *app;
    struct chooser chooser;
    struct install *result;
    struct list named; /* struct acquired: all but the last request, which `auto` may vary */
};

static bool add_runtime(struct installer *installer, const struct request *request,
                        struct list *runtimes, bool *unavailable, struct err *e)
{
    struct install *result = installer->result;
    struct choice choice;
    bool chosen = choose(&installer->chooser, request, &choice, e);
    *unavailable = choice.unavailable;
    struct acquired *acquired = MEM_NEW(struct acquired);
    if (!chosen ||
        !acquire(&installer->chooser, &result->store, result->system, &choice, acquired, e))
        return false;
    list_add(runtimes, acquired);
    return true;
}

/* A source of runtimes alone will do if the machine has headers of its own. */
static bool add_addon(struct installer *installer, const struct request *request, struct err *e)
{
    struct install *result = installer->result;
    bool is_kit = str_equal(request->runtime->name, BUILD_KIT), unavailable = false;
    if (add_runtime(installer, request, &result->addons, &unavailable, e)) {
        const struct acquired *added = result->addons.items[result->addons.count - 1];
        if (is_kit)
            result->kit = kit_installed(&added->receipt);
        return true;
    }
    if (!is_kit || e->kind != ERR_DOWNLOAD)
        return false;
    if (!request->version && (result->kit = kit_of_the_machine()).root) {
        say_warning(installer->app->events, "%s; using this machine's own headers", e->message);
        return true;
    }
    return err_fix(
        e, "%s. If you compile nothing, drop --build-kit (in the action, set build-kit: false)",
        e->fix ? e->fix : "try again");
}

static bool attempt(void *context, const struct request *request, bool *try_another, struct err *e)
{
    struct installer *installer = context;
    struct list runtimes = {0};
    list_extend(&runtimes, &installer->named);
    if (!add_runtime(installer, request, &runtimes, try_another, e))
        return false;
    installer->result->runtimes = runtimes;
    if (connect_trees(installer->app, installer->result, installer->chooser.need_loader, e))
        return true;
    *try_another = e->kind == ERR_CHECK;
    return false;
}

/* Sorts the requests. With none at all, or only `--build-kit`, the runtime is `auto`. */
static bool sort_requests(const struct app *app, struct list *runtimes, struct list *addons,
                          struct err *e)
{
    struct list names = {0};
    LIST_EACH (const struct request, request, &app->requests) {
        const char *name = request->runtime ? request->runtime->name : "auto";
        if (str_listed(&names, name)) {
            err_set(e, ERR_USAGE, "%s is named twice, and only one version can be wired", name);
            return err_fix(e, "use `ocl-setup run RUNTIME@VERSION -- COMMAND` for each version");
        }
        list_add(&names, name);
        list_add(request->runtime && request->runtime->addon ? addons : runtimes, request);
    }
    if (str_listed(&names, "auto") && runtimes->count > 1)
        return err_set(e, ERR_USAGE, "auto cannot be combined with a named runtime");
    if (!names.count)
        list_add(runtimes, MEM_NEW(struct request));
    if (!runtimes->count && app->options->urls.count)
        return err_set(e, ERR_USAGE, "--url gives the archives of a runtime, and none is named");
    struct request *kit = MEM_NEW(struct request);
    if (!app->options->build_kit || str_listed(&names, BUILD_KIT))
        return true;
    list_add(addons, kit);
    return catalog_request(&app->catalog, BUILD_KIT, kit, e);
}

bool app_install(struct app *app, struct install *out, struct err *e)
{
    struct fetcher fetcher;
    struct list runtimes = {0}, addons = {0};
    *out = (struct install){0};
    if (!sort_requests(app, &runtimes, &addons, e) || !app_fetcher(app, &fetcher, e) ||
        !connect_open(app, NULL, out, e))
        return false;
    struct installer installer = {
        app,
        {app, &fetcher, sys_target(), .need_loader = !plan_host_loader(out->system)},
        .result = out};
    list_add(&installer.chooser.roots, out->store.root);
    size_t count = runtimes.count;
    bool ok = true, unavailable = false;
    LIST_EACH (const struct request, addon, &addons)
        ok = ok && add_addon(&installer, addon, e);
    for (size_t i = 0; ok && i + 1 < count; i++)
        ok = add_runtime(&installer, runtimes.items[i], &installer.named, &unavailable, e);
    ok = ok && (count ? acquire_with_fallback(app, runtimes.items[count - 1], sys_target(), attempt,
                                              &installer, e)
                      : connect_trees(app, out, installer.chooser.need_loader, e));
    fetcher_release(&fetcher);
    return ok;
}

struct list install_trees(const struct install *result)
{
    struct list trees = {0};
    list_extend(&trees, &result->runtimes);
    list_extend(&trees, &result->addons);
    return trees;
}
