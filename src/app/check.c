#include "app/check.h"

#include "catalog/partners.h"
#include "resolve/faults.h"

static bool expect_wired(const struct state *state, const struct request *request,
                         struct expectation_list *expectations, struct err *e)
{
    const char *name = request->runtime->name;
    const struct wired *driver = view_find(state, name);
    if (!driver || (request->version && !version_extends(driver->version, request->version))) {
        name = request->version ? str_format("%s@%s", name, request->version) : name;
        err_set(e, ERR_CHECK, "%s is not wired", name);
        return err_fix(e, "run `ocl-setup install %s`", name);
    }
    struct receipt receipt;
    if (!receipt_read(driver->root, wired_id(driver), &receipt, e))
        return false;
    list_add(expectations, check_expect(&receipt));
    return true;
}

bool app_check(const struct app *app, const struct request_list *runtimes,
               const struct check_request *request, struct check *out, struct err *e)
{
    const struct state state = app_begin(app, (struct state_query){0}, false).state;
    struct expectation_list expectations = {0};
    *out = (struct check){0};
    if (!state_is_readable(&state, e))
        say_warning(app->events, "%s", e->message);
    if (!faults_vet_in_use(&state, e))
        return false;
    LIST_EACH (const struct request, named, runtimes) {
        bool ok = true;
        if (named->runtime && str_equal(named->runtime->name, LEVEL_ZERO))
            list_add(&expectations, MEM_NEW(struct expectation));
        else if (needs_runtime(named->runtime))
            ok = expect_wired(&state, named, &(struct expectation_list){0}, e);
        else if (named->runtime && named->runtime->addon)
            return err_set(e, ERR_USAGE, "%s has nothing to check", named->runtime->name);
        else if (named->runtime)
            ok = expect_wired(&state, named, &expectations, e);
        if (!ok)
            return false;
    }
    struct checker checker = app_checker(app, &state, request);
    checker.request.sycl |= partners_compiler(runtimes) != NULL;
    LIST_EACH (const struct request, named, runtimes)
        checker.request.level_zero_device |=
            named->runtime && str_equal(named->runtime->name, LEVEL_ZERO_DEVICE);
    return check_run(&checker, &(struct strings){0}, &expectations, out, e);
}
