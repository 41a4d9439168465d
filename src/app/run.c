#include "app/run.h"

#include "app/check.h"
#include "app/lease.h"
#include "base/path.h"
#include "host/drivers.h"
#include "host/libraries.h"
#include "os/fs.h"
#include "os/proc.h"
#include "os/sys.h"
#include "wire/plan.h"
#include "wire/variables.h"

#include <string.h>

enum { LONGEST_REPORT = 16000 };

struct runner {
    struct app *app;
    struct chooser chooser;
    struct run *result;
};

static bool get_runtime(struct runner *runner, const struct request *request, struct acquired *out,
                        bool *unavailable, struct err *e)
{
    struct choice choice;
    struct store store = {0};
    bool ok = choose(&runner->chooser, request, &choice, e);
    if (ok && !choice.installed) {
        /* Choose again under the lock: another job may have installed it meanwhile. */
        if (runner->app->root)
            store.writer = app_writer(runner->app, runner->app->root);
        else if (lease_needed())
            store.root = fs_resolve(sys_place(PLACE_SYSTEM_ROOT));
        ok = (store.root || app_job_root(runner->app, &store.root, e)) &&
             acquire_open(runner->app, &store, e) && choose(&runner->chooser, request, &choice, e);
    }
    *unavailable = choice.unavailable;
    ok = ok && acquire(&runner->chooser, &store, lease_needed(), &choice, out, e);
    if (store.root)
        fs_unlock(store.root);
    return ok;
}

/* The runtime's own, else the build kit's; or NULL, which the check then explains. */
static const char *get_loader(struct runner *runner, const struct receipt *receipt)
{
    const struct request request = {.runtime = catalog_runtime(&runner->app->catalog, BUILD_KIT)};
    struct acquired kit;
    if (receipt_loader(receipt) || !request.runtime || !sys_target()->build_kit_has_loader)
        return receipt_loader(receipt);
    return get_runtime(runner, &request, &kit, &(bool){false}, &(struct err){0})
               ? receipt_loader(&kit.receipt)
               : NULL;
}

static bool attempt(void *context, const struct request *request, bool *try_another, struct err *e)
{
    struct runner *runner = context;
    if (!get_runtime(runner, request, &runner->result->acquired, try_another, e))
        return false;
    const struct receipt *receipt = &runner->result->acquired.receipt;
    const struct options *options = runner->app->options;
    struct strings *env = &runner->result->env;
    struct expectation_list expectations = {0};
    *env = (struct strings){0};
    if (sys_target()->registration == REGISTER_REGISTRY) {
        say_step(runner->app->events, "Drivers in the registry stay visible to the command.");
        list_add(env,
                 str_format("OCL_ICD_FILENAMES=%s", sys_native_path(receipt_library(receipt))));
    } else {
        list_add(env,
                 str_format("OCL_ICD_VENDORS=%s", host_vendors_value(receipt_vendors(receipt))));
        list_add(env, "OCL_ICD_FILENAMES");
        if (request->runtime->needs_sdk)
            host_add_sdk_variable(env);
    }
    if (lease_needed() && !options->dry_run && !lease_begin(runner->app, receipt, env, e))
        return false;
    LIST_EACH (const char, folder, &receipt->release.search_folders)
        variables_append(env, sys_target()->library_variable, folder);
    const char *loader = runner->chooser.need_loader ? get_loader(runner, receipt) : NULL;
    if (loader)
        variables_append(env, sys_target()->library_variable, path_parent(loader));
    variables_select(env, request->runtime->platform, true);
    list_add(&expectations, check_expect(receipt));
    if (options->no_check || options->dry_run ||
        check_run(runner->app, env, &expectations, &(struct check){0}, e))
        return true;
    *try_another = e->kind == ERR_CHECK;
    return false;
}

/* With no runtime named, the one that is wired. */
static bool default_request(const struct app *app, struct request *out, struct err *e)
{
    const char *root = NULL;
    struct wiring wiring = {0};
    if (!app_wired_root(app, &root, &wiring, e))
        return false;
    LIST_EACH (const struct wired, driver, &wiring.drivers) {
        const struct runtime *runtime = catalog_runtime(&app->catalog, driver->runtime);
        if (runtime && !app->options->urls.count)
            *out = (struct request){runtime, driver->version};
    }
    return true;
}

bool run_prepare(struct app *app, const struct request *request, struct run *out, struct err *e)
{
    struct fetcher fetcher;
    if (request->runtime && request->runtime->addon)
        return err_set(e, ERR_USAGE, "a command needs a runtime, and %s has no device",
                       request->runtime->name);
    if (!app_fetcher(app, &fetcher, e))
        return false;
    struct runner runner = {
        app, {app, &fetcher, sys_target(), app_roots(app), !plan_host_loader(false)}, out};
    bool ok = acquire_with_fallback(app, request, sys_target(), attempt, &runner, e);
    fetcher_release(&fetcher);
    return ok;
}

bool app_prepare_run(struct app *app, struct run *out, struct err *e)
{
    struct request request = {0};
    if (app->requests.count)
        return run_prepare(app, app->requests.items[0], out, e);
    return default_request(app, &request, e) && run_prepare(app, &request, out, e);
}

bool app_run(const struct app *app, const struct run *run, int *status, struct err *e)
{
    const struct runtime *runtime = run->acquired.runtime;
    const char *scratch = NULL, *variable = runtime->log_variable;
    struct proc proc = {.argv = app->options->command};
    list_extend(&proc.env, &run->env);
    /* On stderr, a test runner would swallow the reports of every test that passes. */
    if (variable && !sys_env(variable) && sys_target()->named_pipes) {
        if (!fs_make_scratch(&scratch, e))
            return false;
        proc.pipe = path_join(scratch, "reports");
        list_add(&proc.env, str_format("%s=%s", variable, proc.pipe));
    }
    bool ok = proc_hand_over(&proc, status, e);
    fs_drop_scratch(scratch);
    if (!ok || !proc.log || !*str_trim(proc.log))
        return ok;
    const char *text =
        str_format("%s found faults in the kernels:\n%.*s%s", runtime->title, LONGEST_REPORT,
                   str_trim(proc.log), strlen(proc.log) > LONGEST_REPORT ? "\n..." : "");
    if (!app->options->strict) {
        say_warning(app->events, "%s", text);
        return true;
    }
    *status = *status ? *status : ERR_CHECK;
    return err_set(e, ERR_CHECK, "%s", text);
}
