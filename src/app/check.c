#include "app/check.h"

#include "app/stacks.h"
#include "base/path.h"
#include "os/fs.h"
#include "os/interrupt.h"
#include "os/sys.h"
#include "probe/require.h"

struct task {
    const struct strings *env;
    const struct expectation_list *expectations;
    bool thorough, trial;
    const struct listing *tested; /* or NULL */
};

static struct verdict *judge_device(const struct app *app, const struct device *device)
{
    struct verdict *verdict = MEM_NEW(struct verdict);
    const struct test *failed = probe_failed_test(device);
    struct strings unmet = require_unmet(&app->options->require, device);
    verdict->device = device;
    if (failed) {
        err_set(&verdict->failure, ERR_CHECK, "%s (%s): %s%s", device->name,
                device->platform->library, failed->cxx ? "in a C++ program, " : "",
                failed->outcome.message);
    } else if (unmet.count) {
        err_set(&verdict->failure, ERR_CHECK, "%s (%s) lacks %s", device->name,
                device->platform->name, str_join(&unmet, ", "));
        err_fix(&verdict->failure, "drop that from --require, or try another runtime or version "
                                   "(`ocl-setup list --available`)");
    }
    return verdict;
}

/* `folder` is NULL if any device will do. `e` is set only if --require is all that fails. */
static bool judge(struct check *check, const char *folder, struct err *e)
{
    LIST_EACH (const struct verdict, verdict, &check->verdicts) {
        if (folder && !path_within(fs_resolve(verdict->device->platform->library), folder))
            continue;
        if (!verdict->failure.kind) {
            check->chosen = check->chosen ? check->chosen : verdict->device;
            *e = (struct err){0};
            return true;
        }
        if (!probe_failed_test(verdict->device))
            *e = verdict->failure;
    }
    return false;
}

static void diagnose(const struct app *app, struct diagnosis *diagnosis, struct check *out,
                     struct err *e)
{
    struct strings accounts = app->root ? (struct strings){0} : sys_account_roots();
    diagnosis->roots = app_roots(app);
    LIST_EACH (const char, root, &accounts)
        str_list_once(&diagnosis->roots, fs_resolve(root));
    diagnosis_gather(diagnosis, &out->listing);
    out->diagnosis = diagnosis;
    out->findings = doctor_diagnose(diagnosis);
    const struct finding *top = out->findings.count ? out->findings.items[0] : NULL;
    if (top && top->severity == SEVERITY_ERROR)
        *e = (struct err){ERR_CHECK, str_format("%s: %s", top->id, top->cause), top->fix};
}

static bool lists_each(const struct listing *listing, const struct strings *folders)
{
    LIST_EACH (const char, folder, folders) {
        bool listed = false;
        LIST_EACH (const struct device, device, &listing->devices)
            listed |= path_within(fs_resolve(device->platform->library), folder);
        if (!listed)
            return false;
    }
    return true;
}

static const struct device *twin_in(const struct listing *listing, const struct device *device)
{
    LIST_EACH (const struct device, other, &listing->devices)
        if (str_equal(other->platform->library, device->platform->library) &&
            other->index == device->index && str_equal(other->name, device->name))
            return other;
    return NULL;
}

static bool copy_tests(const struct listing *tested, const struct listing *listing)
{
    if (!tested || !tested->loader || !listing->loader ||
        !str_equal(fs_resolve(tested->loader), fs_resolve(listing->loader)) ||
        tested->platforms.count != listing->platforms.count)
        return false;
    LIST_EACH (const struct device, device, &listing->devices)
        if (!twin_in(tested, device))
            return false;
    LIST_EACH (struct device, device, &listing->devices)
        device->tests = twin_in(tested, device)->tests;
    return true;
}

static bool check_opencl(const struct app *app, const struct task *task,
                         struct diagnosis *diagnosis, const struct strings *folders,
                         struct check *out, struct err *e)
{
    probe_list(diagnosis->probe, &out->listing);
    enum fault fault = out->listing.outcome.fault;
    if (task->trial && fault != FAULT_CRASH && fault != FAULT_HANG &&
        !lists_each(&out->listing, folders)) {
        out->listing = (struct listing){0};
        return true;
    }
    if (!fault) {
        if (!copy_tests(task->tested, &out->listing))
            probe_test(diagnosis->probe, &out->listing.devices);
        LIST_EACH (const struct device, device, &out->listing.devices)
            list_add(&out->verdicts, judge_device(app, device));
    }
    /* The probe stands in for a program, which may itself be unable to start. */
    bool ok = !diagnosis->subject->program || !diagnosis->subject->process.faults.count;
    ok = ok && (folders->count || judge(out, NULL, e));
    LIST_EACH (const char, folder, folders)
        ok = ok && judge(out, diagnosis->wanted = folder, e);
    return ok;
}

static bool check_with(const struct app *app, const struct task *task, struct diagnosis *diagnosis,
                       struct check *out, struct err *e)
{
    struct strings folders = {0};
    LIST_EACH (const struct expectation, expected, task->expectations) {
        diagnosis->needs_level_zero |= !expected->folder;
        if (expected->folder)
            list_add(&folders, expected->folder);
    }
    *e = (struct err){0};
    diagnosis->healthy = (diagnosis->needs_level_zero && !folders.count) ||
                         check_opencl(app, task, diagnosis, &folders, out, e);
    bool ok = (task->trial || stacks_check(app, diagnosis)) && diagnosis->healthy;
    out->stacks = diagnosis->stacks;
    if (!interrupt_absent(e))
        return false;
    if (diagnosis->thorough || (!ok && !e->kind))
        diagnose(app, diagnosis, out, e);
    LIST_EACH (const struct verdict, verdict, &out->verdicts)
        if (verdict->failure.kind && ok && !diagnosis->thorough && !task->trial)
            say_warning(app->events, "%s", verdict->failure.message);
    return ok && !e->kind;
}

static bool examine(const struct app *app, struct task task, struct check *out, struct err *e)
{
    const struct options *options = app->options;
    const char *python = task.trial ? NULL : options->python;
    struct subject *subject = MEM_NEW(struct subject);
    struct probe *probe = MEM_NEW(struct probe);
    struct diagnosis *diagnosis = MEM_NEW(struct diagnosis);
    *out = (struct check){0};
    if (!subject_init(subject, &app->catalog, options->program, python, task.env, options->timeout,
                      e))
        return false;
    *probe = (struct probe){subject->env, options->timeout, subject->program,
                            .preload = subject->preload, .catalog = &app->catalog};
    if (subject->program && subject->loader)
        probe->loader = subject->loader->path;
    *diagnosis = (struct diagnosis){subject, probe, .env = *task.env, .thorough = task.thorough};
    if (subject->program)
        task.tested = NULL;
    if (!task.tested)
        say_step(app->events, "Running the compute check%s", task.trial ? " before wiring" : "");
    bool ok = probe_open(probe, e) && check_with(app, &task, diagnosis, out, e);
    probe_close(probe);
    return ok;
}

bool check_run(const struct app *app, const struct strings *env,
               const struct expectation_list *expectations, struct check *out, struct err *e)
{
    return examine(app, (struct task){env, .expectations = expectations}, out, e);
}

bool check_trial(const struct app *app, const struct strings *env,
                 const struct expectation_list *expectations, struct check *out, struct err *e)
{
    return examine(app, (struct task){env, expectations, .trial = true}, out, e);
}

bool check_confirm(const struct app *app, const struct strings *env,
                   const struct expectation_list *expectations, const struct check *trial,
                   struct check *out, struct err *e)
{
    const struct listing *tested = trial->listing.devices.count ? &trial->listing : NULL;
    return examine(app, (struct task){env, expectations, .tested = tested}, out, e);
}

bool check_diagnose(const struct app *app, const struct strings *env, struct check *out,
                    struct err *e)
{
    return examine(app, (struct task){env, &(struct expectation_list){0}, .thorough = true}, out,
                   e);
}

struct expectation *check_expect(const struct receipt *receipt)
{
    struct expectation *expected = MEM_NEW(struct expectation);
    const char *found = receipt->release.found;
    if (!receipt->release.addon)
        expected->folder = found ? path_parent(fs_resolve(found)) : fs_resolve(receipt->tree);
    return expected;
}

static bool expect_wired(const struct wiring *wiring, const struct request *request,
                         struct expectation_list *expectations, struct err *e)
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
    struct expectation_list expectations = {0};
    *out = (struct check){0};

    if (!app_wired_root(app, &root, &wiring, e))
        say_warning(app->events, "%s", e->message);
    LIST_EACH (const struct request, request, &app->requests) {
        if (request->runtime && str_equal(request->runtime->name, LEVEL_ZERO))
            list_add(&expectations, MEM_NEW(struct expectation));
        else if (request->runtime && request->runtime->addon)
            return err_set(e, ERR_USAGE, "%s has nothing to check", request->runtime->name);
        else if (request->runtime && !expect_wired(&wiring, request, &expectations, e))
            return false;
    }
    return check_run(app, &(struct strings){0}, &expectations, out, e);
}
