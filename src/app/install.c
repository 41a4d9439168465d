#include "app/install.h"

#include "app/lease.h"
#include "ci/service.h"
#include "host/drivers.h"
#include "os/fs.h"
#include "os/sys.h"
#include "wire/holders.h"
#include "wire/variables.h"

#include <string.h>

struct installer {
    struct app *app;
    struct chooser chooser;
    struct install *result;
    struct list named; /* struct acquired: all but the last request, which `auto` may vary */
};

static bool pick_root(struct app *app, struct install *out, struct err *e)
{
    struct scope_facts facts = {
        app->options->scope,
        .system_root = app->root ? app->root : fs_resolve(sys_place(PLACE_SYSTEM_ROOT))};
    facts.windows = sys_is("windows");
    if (facts.wanted != SCOPE_JOB || facts.windows) {
        facts.privilege = app_privilege(app);
        facts.unsafe_part = fs_unsafe_part(facts.system_root);
    }
    const char *warning = NULL;
    if (!scope_decide(&facts, &out->system, &warning, e))
        return false;
    if (warning)
        say_warning(app->events, "%s", warning);
    if (!out->system)
        return app_job_root(app, &out->store.root, e);
    out->store = (struct store){facts.system_root, app_actor(app, facts.system_root)};
    return true;
}

static bool open_root(struct app *app, struct install *out, struct err *e)
{
    if (!acquire_open(app, &out->store, e) || (!app->options->dry_run && !lease_recover(false, e)))
        return false;
    if (app->options->only && sys_is("windows"))
        say_warning(app->events, "--only cannot hide the drivers in the registry");
    /* Under a sticky parent, someone else may have made the root since we looked. */
    const char *unsafe = out->system && !sys_is("windows") ? fs_unsafe_part(out->store.root) : NULL;
    return !unsafe || err_set(e, ERR_DISK, "another user has just created %s", unsafe);
}

static const struct wired *held(const struct installer *installer, const struct acquired *acquired,
                                const struct wirings *before)
{
    bool system = installer->result->system && !acquired->runtime->addon;
    struct wired *entry = wired_from(&acquired->receipt, system);
    const struct wired *earlier =
        wiring_driver(system ? &before->system : &before->root, entry->runtime);
    entry->platform = acquired->runtime->platform;
    entry->holders = holders_join(earlier, ci_job_marker());
    return entry;
}

static struct wirings wanted_wiring(const struct installer *installer, const struct wirings *before)
{
    const struct install *result = installer->result;
    struct wirings after = *before;
    LIST_EACH (const struct acquired, acquired, &result->addons)
        wiring_put_addon(&after.root, held(installer, acquired, before));
    if (!result->runtimes.count)
        return after;
    after.root.chosen = ((const struct acquired *)result->runtimes.items[0])->runtime->name;
    LIST_EACH (const struct acquired, acquired, &result->runtimes) {
        const struct wired *driver = held(installer, acquired, before);
        wiring_put(&after.root, driver);
        if (result->system)
            wiring_put(&after.system, driver);
    }
    after.root.only = installer->app->options->only;
    after.root.earlier = plan_earlier_vendors(result->store.root, &before->root);
    /* macOS has no machine-wide way to add a library folder. */
    bool machine_wide = result->system && !sys_is("macos");
    after.root.loader = installer->chooser.need_loader && !machine_wide;
    if (machine_wide)
        after.system.loader = installer->chooser.need_loader;
    return after;
}

/* Whether a program that starts from the caller's environment would miss the wiring. */
static bool lacks_variables(const struct install *result)
{

    LIST_EACH (const char, variable, &result->wired.variables) {
        const char *name = str_slice(variable, strcspn(variable, "=")), *now = sys_env(name);
        /* The system's folder needs no variable, except for a loader of conda's. */
        bool is_default = str_equal(variable, "OCL_ICD_VENDORS=" SYSTEM_VENDORS) && !now &&
                          !sys_env("CONDA_PREFIX") && plan_loader_is_systems();
        is_default |= result->system && str_equal(name, "OCL_ICD_FILENAMES") && sys_is("windows");
        if (!is_default && !variables_is_selector(variable) &&
            !str_equal(variable, str_format("%s=%s", name, now ? now : "")))
            return true;
    }
    return false;
}

static bool check_and_export(struct installer *installer, struct err *e)
{
    struct app *app = installer->app;
    struct install *result = installer->result;
    const char *ci = app->options->no_export ? NULL : ci_passes_variables();
    result->needs_env = !ci && lacks_variables(result);
    if (app->options->dry_run)
        return true;
    struct list expectations = {0}, none = {0};
    LIST_EACH (const struct acquired, acquired, &result->runtimes)
        list_add(&expectations, check_expect(&acquired->receipt));
    /* With no runtime of ours there is nothing to check, unless the user asks for a capability. */
    result->checked =
        !app->options->no_check && (expectations.count || app->options->require.count);
    /* The check gets what later steps will get, and no more. */
    const struct list *env = ci || result->needs_env ? &result->wired.variables : &none;
    if (result->checked && !check_run(app, env, &expectations, &result->check, e))
        return false;
    result->exported_to = ci;
    return app->options->no_export || ci_export(&result->wired.variables, &result->ci_commands, e);
}

static void undo(struct installer *installer, const struct wirings *before)
{
    struct install *result = installer->result;
    struct wirings now;
    struct err e = {0};
    if (!rewire_read(installer->app, result->store.root, false, &now, &e) ||
        !rewire(installer->app, &result->store, result->system, &now, before, &result->wired, &e))
        say_warning(installer->app->events, "could not undo the wiring: %s", e.message);
    result->wired = (struct rewired){0};
    result->needs_env = false;
}

static bool wire_and_check(struct installer *installer, struct err *e)
{
    struct install *result = installer->result;
    struct wirings before;
    if (!rewire_read(installer->app, result->store.root, result->system, &before, e))
        return false;
    struct wirings after = wanted_wiring(installer, &before);
    const struct wired *supplier =
        wiring_supplier(after.root.loader || !result->system ? &after.root : &after.system);
    result->loader_supplied = supplier;
    result->loader = supplier ? supplier->loader : plan_host_loader(result->system);
    if (!result->loader && result->runtimes.count) {
        err_set(e, ERR_CHECK, "this machine has no ICD loader, and these packages bring none");
        return err_fix(e, "install one; on Debian and Ubuntu the package is ocl-icd-libopencl1");
    }
    if (rewire(installer->app, &result->store, result->system, &before, &after, &result->wired,
               e) &&
        check_and_export(installer, e))
        return true;
    if (!installer->app->options->dry_run)
        undo(installer, &before);
    return false;
}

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
    if (wire_and_check(installer, e))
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

static bool mark_job(const struct app *app, struct err *e)
{
    const char *marker = ci_job_marker();
    return !marker || app->options->dry_run || actor_write_text((struct actor){0}, marker, "", e);
}

bool app_install(struct app *app, struct install *out, struct err *e)
{
    struct fetcher fetcher;
    struct list runtimes = {0}, addons = {0};
    *out = (struct install){0};
    if (!sort_requests(app, &runtimes, &addons, e) || !app_fetcher(app, &fetcher, e) ||
        !pick_root(app, out, e) || !open_root(app, out, e))
        return false;
    if (!mark_job(app, e))
        say_warning(app->events, "another job's cleanup will not wait for this one: %s",
                    e->message);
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
                      : wire_and_check(&installer, e));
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
