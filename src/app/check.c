#include "app/check.h"

#include "base/path.h"
#include "host/drivers.h"
#include "os/fs.h"
#include "os/registry.h"
#include "os/sys.h"
#include "probe/require.h"

#include <string.h>

static const char OTHER_RUNTIME[] = "try another runtime or version (`ocl-setup list --available`)";

static const char *fix_for(const struct test *test, const struct device *device)
{
    const struct outcome *outcome = &test->outcome;
    bool pocl = strstr(device->platform->library, "pocl");
    if (pocl && (outcome->fault == FAULT_ZEROS || strstr(outcome->log, "link")))
        return "PoCL needs a linker and the C library's development files: install binutils, gcc "
               "and libc6-dev, or a PoCL from the catalogue, which brings its own";
    if (outcome->fault == FAULT_HANG)
        return str_format("on a slow machine raise --timeout; else %s", OTHER_RUNTIME);
    return OTHER_RUNTIME;
}

static const char *with_log(const char *message, const char *log)
{
    return *log ? str_format("%s\nThe driver printed:\n%s", message, log) : message;
}

static struct verdict *judge_device(const struct app *app, const struct device *device)
{
    struct verdict *verdict = MEM_NEW(struct verdict);
    verdict->device = device;
    LIST_EACH (const struct test, test, &device->tests) {
        if (!test->outcome.fault)
            continue;
        const char *message =
            str_format("%s (%s): %s%s", device->name, device->platform->library,
                       test->cxx ? "in a C++ program, " : "", test->outcome.message);
        verdict->tests_failed = true;
        verdict->failure =
            (struct err){ERR_CHECK, with_log(message, test->outcome.log), fix_for(test, device)};
        return verdict;
    }
    struct list unmet = require_unmet(&app->options->require, device);
    if (unmet.count) {
        err_set(&verdict->failure, ERR_CHECK, "%s (%s) lacks %s", device->name,
                device->platform->name, str_join(&unmet, ", "));
        err_fix(&verdict->failure, "drop that from --require, or %s", OTHER_RUNTIME);
    }
    return verdict;
}

static bool belongs(const struct platform *platform, const struct expectation *expected)
{
    return !expected || path_within(fs_resolve(platform->library), expected->tree);
}

/* Loads each driver alone, to find the one that explains why a listing died or came back empty. */
static bool blame_driver(const struct probe *probe, enum fault like, struct err *e)
{
    struct list libraries = host_registered_drivers(&probe->env);
    LIST_EACH (const char, library, &libraries) {
        struct outcome alone = probe_load(probe, library, false);
        if (alone.fault != like)
            continue;
        const char *message =
            str_format("the driver %s %s%s", library, like == FAULT_ERROR ? "does not load: " : "",
                       alone.message);
        err_set(e, ERR_CHECK, "%s", with_log(message, alone.log));
        err_fix(e, "repair or remove that driver%s",
                sys_is("windows") ? "" : ", or hide it with `ocl-setup install --only`");
        return true;
    }
    return false;
}

static bool explain_listing(const struct probe *probe, const struct outcome *outcome, struct err *e)
{
    if (outcome->fault == FAULT_NO_LOADER) {
        err_set(e, ERR_CHECK, "there is no usable ICD loader: %s", outcome->message);
        return err_fix(e, "run `ocl-setup install`, which supplies one");
    }
    if (outcome->fault == FAULT_ERROR)
        return err_set(e, ERR_CHECK, "%s", outcome->message);
    if (blame_driver(probe, outcome->fault, e))
        return false;
    err_set(e, ERR_CHECK, "a driver %s", with_log(outcome->message, outcome->log));
    return err_fix(e, "hide the other drivers with `ocl-setup install --only`");
}

static bool explain_no_device(const struct probe *probe, const struct listing *listing,
                              const struct expectation *expected, struct err *e)
{
    LIST_EACH (const struct platform, platform, &listing->platforms) {
        if (!belongs(platform, expected))
            continue;
        err_set(e, ERR_CHECK, "the platform %s has no device", platform->name);
        if (strstr(platform->library, "pocl"))
            return err_fix(e, "PoCL needs a kernel cache: set POCL_CACHE_DIR to a writable folder");
        return err_fix(e, "%s", expected ? OTHER_RUNTIME : "run `ocl-setup install`");
    }
    if (!expected) {
        if (blame_driver(probe, FAULT_ERROR, e))
            return false;
        err_set(e, ERR_CHECK, "the loader %s finds no OpenCL platform", listing->loader);
        return err_fix(e, "run `ocl-setup install`");
    }
    struct outcome alone = probe_load(probe, expected->library, false);
    if (alone.fault) {
        err_set(e, ERR_CHECK, "%s does not load: %s", expected->name,
                with_log(alone.message, alone.log));
        return err_fix(e, "repair it with `ocl-setup install --verify`, or %s", OTHER_RUNTIME);
    }
    err_set(e, ERR_CHECK, "the loader %s does not list %s", listing->loader, expected->name);
    const char *oversized = registry_oversized(VENDORS_KEY);
    if (oversized)
        return err_fix(e,
                       "it stops reading %s at the value '%s', which is not a DWORD; correct or "
                       "delete that value",
                       VENDORS_KEY, oversized);
    return err_fix(e, "see that it is an ICD loader, or try `install --only`");
}

static bool judge(const struct probe *probe, struct check *check,
                  const struct expectation *expected, struct err *e)
{
    const struct verdict *failed = NULL;
    LIST_EACH (const struct verdict, verdict, &check->verdicts) {
        if (!belongs(verdict->device->platform, expected))
            continue;
        if (!verdict->failure.kind) {
            check->chosen = check->chosen ? check->chosen : verdict->device;
            return true;
        }
        failed = failed ? failed : verdict;
    }
    if (!failed)
        return explain_no_device(probe, &check->listing, expected, e);
    *e = failed->failure;
    if (check->listing.platforms.count > 1 && failed->tests_failed)
        err_fix(e, "%s. Drivers can also clash: `ocl-setup install --only` hides the others",
                e->fix);
    return false;
}

static bool check_with(const struct app *app, const struct probe *probe,
                       const struct list *expectations, struct check *out, struct err *e)
{
    probe_list(probe, &out->listing);
    if (out->listing.outcome.fault)
        return explain_listing(probe, &out->listing.outcome, e);
    probe_test(probe, &out->listing.devices);
    LIST_EACH (const struct device, device, &out->listing.devices)
        list_add(&out->verdicts, judge_device(app, device));
    bool ok = expectations->count || judge(probe, out, NULL, e);
    LIST_EACH (const struct expectation, expected, expectations)
        ok = ok && judge(probe, out, expected, e);
    LIST_EACH (const struct verdict, verdict, &out->verdicts)
        if (verdict->failure.kind && (ok || verdict->failure.message != e->message))
            say_warning(app->events, "%s", verdict->failure.message);
    return ok;
}

bool check_run(const struct app *app, const struct list *env, const struct list *expectations,
               struct check *out, struct err *e)
{
    struct probe probe = {*env, .timeout = app->options->timeout};
    *out = (struct check){0};
    say_step(app->events, "Running the compute check");
    bool ok = probe_open(&probe, e) && check_with(app, &probe, expectations, out, e);
    probe_close(&probe);
    return ok;
}

struct expectation *check_expect(const struct receipt *receipt)
{
    struct expectation *expected = MEM_NEW(struct expectation);
    *expected = (struct expectation){release_id(&receipt->release), fs_resolve(receipt->tree),
                                     receipt_library(receipt)};
    return expected;
}

static bool expect_wired(const struct wiring *wiring, const struct request *request,
                         struct list *expectations, struct err *e)
{
    const char *name = request->runtime->name;
    const struct wired *driver = wiring_driver(wiring, name);
    if (!driver || (request->version && !version_extends(driver->version, request->version))) {
        name = request->version ? str_format("%s@%s", name, request->version) : name;
        err_set(e, ERR_CHECK, "%s is not wired", name);
        return err_fix(e, "run `ocl-setup install %s`", name);
    }
    struct receipt receipt;
    if (!receipt_read(driver->root, str_format("%s-%s", name, driver->version), &receipt, e))
        return false;
    list_add(expectations, check_expect(&receipt));
    return true;
}

bool app_check(struct app *app, struct check *out, struct err *e)
{
    const char *root = NULL;
    struct wiring wiring = {0};
    struct list expectations = {0};
    *out = (struct check){0};
    if (!app_refuse_addons(app, "check", e))
        return false;
    if (!app_wired_root(app, &root, &wiring, e))
        say_warning(app->events, "%s", e->message);
    LIST_EACH (const struct request, request, &app->requests)
        if (request->runtime && !expect_wired(&wiring, request, &expectations, e))
            return false;
    if (check_run(app, &(struct list){0}, &expectations, out, e))
        return true;
    const struct wired *driver = wiring_chosen(&wiring);
    bool unseen = !out->listing.outcome.fault || out->listing.outcome.fault == FAULT_NO_LOADER;
    if (driver && !driver->system && unseen &&
        (expectations.count || !out->listing.platforms.count) &&
        !str_equal(sys_env("OCL_ICD_VENDORS"), wiring_vendors(root)))
        err_fix(e, "%s is installed, but this shell lacks its variables: %s", driver->runtime,
                app_eval_command(root));
    return false;
}
