#include "app/connect.h"

#include "app/lease.h"
#include "base/path.h"
#include "ci/service.h"
#include "host/drivers.h"
#include "os/fs.h"
#include "os/interrupt.h"
#include "os/sys.h"
#include "wire/apply.h"
#include "wire/holders.h"
#include "wire/variables.h"

static bool pick_root(struct app *app, const char *foreign, struct install *out, struct err *e)
{
    const char *root = app->root ? app->root : fs_resolve(sys_place(PLACE_SYSTEM_ROOT));
    struct scope_facts facts = {app->options->scope, .target = sys_target()};
    if (facts.wanted != SCOPE_JOB || facts.target->elevation_hides_variables) {
        facts.privilege = app_privilege(app);
        facts.folder = foreign && !fs_unsafe_part(root) ? foreign : root;
        facts.unsafe_part = fs_unsafe_part(facts.folder);
    }
    const char *warning = NULL;
    if (!scope_decide(&facts, &out->system, &warning, e))
        return false;
    if (warning)
        say_warning(app->events, "%s", warning);
    if (!out->system)
        return app_job_root(app, &out->store.root, e);
    out->store = (struct store){root, app_writer(app, root)};
    return true;
}

static bool open_root(struct app *app, struct install *out, struct err *e)
{
    if (!acquire_open(app, &out->store, e) || (!app->options->dry_run && !lease_recover(false, e)))
        return false;
    if (app->options->only && sys_target()->registration == REGISTER_REGISTRY)
        say_warning(app->events, "--only cannot hide the drivers in the registry");
    /* Under a sticky parent, someone else may have made the root since we looked. */
    const char *unsafe =
        out->system && sys_target()->unix_permissions ? fs_unsafe_part(out->store.root) : NULL;
    return !unsafe || err_set(e, ERR_DISK, "another user has just created %s", unsafe);
}

static bool mark_job(const struct app *app, struct err *e)
{
    const char *marker = ci_job_marker();
    return !marker || app->options->dry_run || writer_write_text((struct writer){0}, marker, "", e);
}

bool connect_open(struct app *app, const char *foreign, struct install *out, struct err *e)
{
    if (!pick_root(app, foreign, out, e) || !open_root(app, out, e))
        return false;
    if (!mark_job(app, e))
        say_warning(app->events, "another job's cleanup will not wait for this one: %s",
                    e->message);
    return true;
}

static const struct wired *held(const struct install *result, const struct acquired *acquired,
                                const struct wirings *before)
{
    const struct runtime *runtime = acquired->runtime;
    bool system = result->system && (!runtime->addon || str_equal(runtime->name, LEVEL_ZERO));
    struct wired *entry = wired_from(&acquired->receipt, system);
    const struct wired *earlier =
        wiring_driver(system ? &before->system : &before->root, entry->runtime);
    entry->platform = acquired->runtime->platform;
    entry->holders = holders_join(earlier, ci_job_marker());
    return entry;
}

static struct wirings wanted_wiring(const struct app *app, const struct install *result,
                                    bool need_loader, const struct wirings *before)
{
    struct wirings after = *before;
    LIST_EACH (const struct acquired, acquired, &result->addons) {
        const struct wired *addon = held(result, acquired, before);
        wiring_put_addon(&after.root, addon);
        if (addon->system)
            wiring_put_addon(&after.system, addon);
    }
    after.root.environments = (struct strings){0};
    list_extend(&after.root.environments, &before->root.environments);
    LIST_EACH (const char, prefix, &result->environment.prefixes)
        if (fs_kind(path_join(prefix, "conda-meta")) == FS_FOLDER)
            str_list_once(&after.root.environments, prefix);
    if (!result->runtimes.count)
        return after;
    after.root.chosen = ((const struct acquired *)result->runtimes.items[0])->runtime->name;
    LIST_EACH (const struct acquired, acquired, &result->runtimes) {
        const struct wired *driver = held(result, acquired, before);
        wiring_put(&after.root, driver);
        if (result->system)
            wiring_put(&after.system, driver);
    }
    after.root.only = app->options->only;
    after.root.earlier = plan_earlier_vendors(result->store.root, &before->root);

    bool machine_wide = result->system && sys_target()->machine_wide_libraries;
    after.root.loader = need_loader && !machine_wide;
    if (machine_wide)
        after.system.loader = need_loader;
    return after;
}

static void name_level_zero(const struct app *app, struct install *result, struct wiring *root)
{
    struct level_zero *names = &result->level_zero;
    const struct wired *ours = wiring_driver(root, LEVEL_ZERO);
    *names = oneapi_level_zero(app->options->level_zero_loader, &result->environment.prefixes);
    /* A loader that is found through a name of ours is the one that we named before. */
    if (names->loader && path_within(names->loader, result->store.root))
        names->loader = root->level_zero_loader;
    if (ours)
        names->loader = ours->library;
    root->level_zero_loader = names->loader;
    root->level_zero_name = names->loader ? names->name : NULL;
}

/* Other names for a Level Zero loader that the machine had anyway are no reason to insist. */
static bool is_extra(const struct install *result, const char *variable)
{
    return variables_is_selector(variable) || str_starts(variable, "ZEL_LIBRARY_PATH=") ||
           (!result->loader_supplied && !result->addons.count &&
            !str_equal(result->level_zero.rule, "option") &&
            str_ends(variable, plan_level_zero_folder(result->store.root)));
}

/* Whether a program that starts from the caller's environment would miss the wiring. */
static bool lacks_variables(const struct install *result)
{

    LIST_EACH (const char, variable, &result->wired.variables) {
        const char *name = str_before(variable, "="), *now = sys_env(name);
        /* The system's folder needs no variable, except for a loader of conda's. */
        bool is_default = str_equal(variable, str_format("OCL_ICD_VENDORS=%s",
                                                         host_vendors_value(SYSTEM_VENDORS))) &&
                          !now && !sys_env("CONDA_PREFIX") && plan_loader_is_systems();
        is_default |= result->system && str_equal(name, "OCL_ICD_FILENAMES") &&
                      sys_target()->registration == REGISTER_REGISTRY;
        if (!is_default && !is_extra(result, variable) &&
            !str_equal(variable, str_format("%s=%s", name, now ? now : "")))
            return true;
    }
    return false;
}

/* Other jobs see a driver as soon as it is wired, and a kill would leave it so. A new one is
 * therefore tried first, wired into a scratch root beside the drivers that it will meet. */
static bool try_unwired(const struct app *app, struct install *result, const struct wirings *before,
                        struct wiring wanted, const char *scratch, struct err *e)
{
    struct expectation_list expectations = {0};
    LIST_EACH (const struct acquired, acquired, &result->runtimes) {
        const struct receipt *receipt = &acquired->receipt;
        const struct wired *earlier = wiring_driver(
            result->system ? &before->system : &before->root, receipt->release.runtime);
        if (!receipt->release.found &&
            (!earlier || !str_equal(earlier->library, receipt_library(receipt))))
            list_add(&expectations, check_expect(receipt));
    }
    /* An elevated Windows job has no way but the registry. */
    if (!expectations.count || lease_needed())
        return true;
    wanted.loader = result->loader_supplied;
    wanted.level_zero_loader = wanted.level_zero_name = NULL;
    struct change_list changes = plan_root(scratch, &wanted, &before->system, &result->check_env);
    result->checked = true;
    return wire_apply((struct writer){0}, &changes, e) &&
           check_trial(app, &result->check_env, &expectations, &result->check, e);
}

static bool check_and_export(struct app *app, struct install *result, struct err *e)
{
    const char *ci = app->options->no_export ? NULL : ci_passes_variables();
    /* An interpreter has its hook. */
    bool hooked = result->environment.python && !result->addons.count;
    result->needs_env = !ci && !hooked && lacks_variables(result);
    if (app->options->dry_run)
        return true;
    struct expectation_list expectations = {0};
    result->check_env = (struct strings){0};
    LIST_EACH (const struct acquired, acquired, &result->addons)
        if (str_equal(acquired->runtime->name, LEVEL_ZERO))
            list_add(&expectations, check_expect(&acquired->receipt));
    LIST_EACH (const struct acquired, acquired, &result->runtimes)
        list_add(&expectations, check_expect(&acquired->receipt));
    /* With no runtime of ours there is nothing to check, unless the user asks for a capability. */
    result->checked =
        !app->options->no_check && (expectations.count || app->options->require.count);
    /* The check gets what later steps will get, and no more. */
    LIST_EACH (const char, variable, &result->wired.variables)
        if (((ci || result->needs_env) && !hooked) || variables_is_selector(variable))
            list_add(&result->check_env, variable);
    const struct check trial = result->check;
    if (result->checked &&
        !check_confirm(app, &result->check_env, &expectations, &trial, &result->check, e))
        return false;
    result->exported_to = ci;
    return app->options->no_export || ci_export(&result->wired.variables, &result->ci_commands, e);
}

static void undo(struct app *app, struct install *result, const struct wirings *before,
                 struct repairer *repairer, int repairs_before)
{
    struct wirings now;
    struct err e = {0};
    if (!rewire_read(app, result->store.root, false, &now, &e) ||
        !rewire(app, &result->store, result->system, &now, before, &result->wired, &e) ||
        (repairer->changes.count && !repairs_undo(repairer, repairs_before, &e)))
        say_warning(app->events, "could not undo the wiring: %s", e.message);
    result->wired = (struct rewired){0};
    result->repairs = (struct change_list){0};
    result->needs_env = false;
}

static bool wire_and_check(struct app *app, struct install *result, const struct wirings *before,
                           const struct wirings *after, struct err *e)
{
    struct repairer repairer = {result->store, .dry_run = app->options->dry_run};
    repairer.may_sudo = result->environment.prefixes.count && app_privilege(app) == PRIVILEGE_SUDO;
    int repairs_before = repairs_count(result->store.root);
    bool ok = rewire(app, &result->store, result->system, before, after, &result->wired, e) &&
              environment_adapt(&result->environment, &result->wired.variables, after->root.earlier,
                                &repairer, e);
    result->repairs = repairer.changes;
    if (ok && check_and_export(app, result, e))
        return true;
    if (!app->options->dry_run)
        undo(app, result, before, &repairer, repairs_before);
    return false;
}

bool connect_trees(struct app *app, struct install *result, bool need_loader, struct err *e)
{
    struct wirings before;
    if (!rewire_read(app, result->store.root, result->system, &before, e))
        return false;
    struct wirings after = wanted_wiring(app, result, need_loader, &before);
    name_level_zero(app, result, &after.root);
    const struct wired *supplier =
        wiring_supplier(after.root.loader || !result->system ? &after.root : &after.system);
    result->loader_supplied = supplier;
    result->loader = supplier ? supplier->loader : plan_host_loader(result->system);
    const struct wired *kit = wiring_driver(&after.root, BUILD_KIT);
    if (!result->loader && kit && kit->loader) {
        result->loader = kit->loader;
        result->loader_supplied = true;
    }
    if (!result->loader && need_loader && result->runtimes.count && !result->environment.python) {
        err_set(e, ERR_CHECK, "this machine has no ICD loader, and these packages bring none");
        return err_fix(e, "add --build-kit, which has one; or install Debian's ocl-icd-libopencl1");
    }
    const char *scratch = NULL;
    result->check = (struct check){0};
    result->check_env = (struct strings){0};
    bool ok =
        app->options->no_check || app->options->dry_run ||
        (fs_make_scratch(&scratch, e) && try_unwired(app, result, &before, after.root, scratch, e));
    interrupt_hold();
    ok = ok && wire_and_check(app, result, &before, &after, e);
    fs_drop_scratch(scratch);
    interrupt_release();
    return ok;
}
