#include "check/check.h"

#include "base/path.h"
#include "check/stacks.h"
#include "doctor/experiment.h"
#include "os/fs.h"
#include "os/interrupt.h"
#include "os/sys.h"
#include "probe/require.h"

struct task {
    const struct strings *env;
    const struct expectation_list *expectations;
    bool thorough, trial;
    const struct listing *tested; /* an earlier listing whose results may be reused, or NULL */
};

static struct verdict *judge_device(const struct checker *checker, const struct device *device)
{
    struct verdict *verdict = MEM_NEW(struct verdict);
    const struct test *failed = probe_failed_test(device);
    struct strings unmet = require_unmet(&checker->request.require, device);
    verdict->device = device;
    if (failed) {
        err_set(&verdict->failure, ERR_CHECK, "%s (%s): %s%s", device->name,
                device->platform->library, failed->cxx ? "in a C++ program, " : "",
                failed->outcome.message);
    } else if (!device->like &&
               str_listed(&checker->imitating, fs_resolve(device->platform->library))) {
        err_set(&verdict->failure, ERR_CHECK,
                "the GPU profile has no effect on %s: the loader loads %s directly", device->name,
                device->platform->library);
        err_fix(&verdict->failure, "give this shell the variables of `ocl-setup env`, and remove "
                                   "any other entry for that driver");
    } else if (unmet.count) {
        err_set(&verdict->failure, ERR_CHECK, "%s (%s) lacks %s", device->name,
                device->platform->name, str_join(&unmet, ", "));
        err_fix(&verdict->failure, "drop that from --require, or try another runtime or version "
                                   "(`ocl-setup list --available`)");
    }
    return verdict;
}

/* Whether some device of the driver in `folder` has passed, or any device if `folder` is NULL. It
 * sets `e` only for a device that computes but fails a requirement; doctor explains the rest. */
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

static void fail_by_top_finding(const struct check *check, struct err *e)
{
    const struct finding *top = check->findings.count ? check->findings.items[0] : NULL;
    if (top && top->severity == SEVERITY_ERROR)
        *e = (struct err){ERR_CHECK, str_format("%s: %s", top->id, top->cause), top->fix};
}

static void diagnose(const struct checker *checker, struct diagnosis *diagnosis, struct check *out,
                     struct err *e)
{
    diagnosis->roots = checker->roots;
    diagnosis_gather(diagnosis, &out->listing);
    out->diagnosis = diagnosis;
    out->findings = doctor_diagnose(diagnosis);
    fail_by_top_finding(out, e);
}

/* The user's program can fail even though the check has passed. Warn of the known reasons. */
static void look_for_hazards(const struct checker *checker, struct diagnosis *diagnosis,
                             struct check *out, struct err *e)
{
    diagnosis->all = trial_of(&out->listing);
    out->findings = doctor_hazards(diagnosis);
    fail_by_top_finding(out, e);
    LIST_EACH (const struct finding, finding, &out->findings)
        if (finding->severity == SEVERITY_WARNING)
            say_warning(checker->events, "%s: %s\nFix: %s", finding->id, finding->cause,
                        finding->fix);
    LIST_EACH (const struct device, device, &out->listing.devices)
        if (out->chosen && out->chosen->like && !device->like && !device->properties.count)
            say_warning(checker->events,
                        "programs also see %s, which has no GPU profile. `ocl-setup install "
                        "--only` hides it.",
                        device->name);
    LIST_EACH (const struct verdict, verdict, &out->verdicts)
        if (verdict->failure.kind)
            say_warning(checker->events, "%s%s", verdict->failure.message,
                        verdict == out->verdicts.items[0]
                            ? "\nIt is listed first, so a program that takes the first device gets "
                              "it. `ocl-setup install --only` hides it."
                            : "");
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
    LIST_EACH (struct device, device, &listing->devices) {
        const struct device *twin = twin_in(tested, device);
        device->tests = twin->tests;
        device->unexercised = twin->unexercised;
        device->replaced_signals = twin->replaced_signals;
    }
    return true;
}

/* Many programs take the first device. They would notice a crash or an error there, but not wrong
 * results. */
static bool first_device_miscalculates(const struct listing *listing)
{
    const struct test *failed =
        listing->devices.count ? probe_failed_test(listing->devices.items[0]) : NULL;
    return failed && (failed->outcome.fault == FAULT_WRONG || failed->outcome.fault == FAULT_ZEROS);
}

static bool check_opencl(const struct checker *checker, const struct task *task,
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
        if (!checker->request.list_only && !copy_tests(task->tested, &out->listing))
            probe_test(diagnosis->probe, &out->listing.devices);
        LIST_EACH (const struct device, device, &out->listing.devices)
            list_add(&out->verdicts, judge_device(checker, device));
    }
    /* The probe only imitates the program. If the program's own libraries do not load, fail
     * anyway. */
    bool ok = !diagnosis->subject->program || !diagnosis->subject->process.faults.count;
    ok = ok && (folders->count || judge(out, NULL, e));
    LIST_EACH (const char, folder, folders)
        ok = ok && judge(out, diagnosis->wanted = folder, e);
    if (!ok || task->trial || !first_device_miscalculates(&out->listing))
        return ok;
    diagnosis->only_first_is_wrong = true;
    diagnosis->wanted = fs_resolve(out->listing.devices.items[0]->platform->library);
    return false;
}

static bool check_with(const struct checker *checker, const struct task *task,
                       struct diagnosis *diagnosis, struct check *out, struct err *e)
{
    struct strings folders = {0};
    LIST_EACH (const struct expectation, expected, task->expectations) {
        diagnosis->needs_level_zero |= !expected->folder;
        if (expected->folder)
            list_add(&folders, expected->folder);
    }
    *e = (struct err){0};
    diagnosis->healthy = (diagnosis->needs_level_zero && !folders.count) ||
                         check_opencl(checker, task, diagnosis, &folders, out, e);
    bool ok = (task->trial || checker->request.list_only ||
               stacks_check(checker, &out->listing, diagnosis)) &&
              diagnosis->healthy;
    out->stacks = diagnosis->stacks;
    if (!interrupt_absent(e))
        return false;
    if (diagnosis->thorough || (!ok && !e->kind))
        diagnose(checker, diagnosis, out, e);
    else if (ok && !task->trial)
        look_for_hazards(checker, diagnosis, out, e);
    return ok && !e->kind;
}

static bool run_task(const struct checker *checker, struct task task, struct check *out,
                     struct err *e)
{
    const struct check_request *request = &checker->request;
    const char *python = task.trial ? NULL : request->python;
    struct subject *subject = MEM_NEW(struct subject);
    struct probe *probe = MEM_NEW(struct probe);
    struct diagnosis *diagnosis = MEM_NEW(struct diagnosis);
    *out = (struct check){0};
    if (!subject_init(subject, checker->catalog,
                      &(struct subject_request){request->program, python, request->imports},
                      task.env, request->timeout, e))
        return false;
    *probe = (struct probe){subject->env,
                            request->timeout,
                            subject->program,
                            .preload = subject->preload,
                            .opened = subject->opened,
                            .require = request->require,
                            .catalog = checker->catalog};
    if (subject->program && subject->loader)
        probe->loader = subject->loader->path;
    *diagnosis = (struct diagnosis){subject, probe, .env = *task.env, .thorough = task.thorough,
                                    .command = checker->command};
    if (subject->program)
        task.tested = NULL;
    if (!task.tested)
        say_step(checker->events, "Running the compute check%s",
                 task.trial ? " before wiring" : "");
    bool opened = probe_open(probe, e),
         ok = opened && check_with(checker, &task, diagnosis, out, e);
    if (!opened && (out->findings = doctor_without_probe(diagnosis, e)).count) {
        out->diagnosis = diagnosis;
        fail_by_top_finding(out, e);
    }
    probe_close(probe);
    return ok;
}

bool check_run(const struct checker *checker, const struct strings *env,
               const struct expectation_list *expectations, struct check *out, struct err *e)
{
    return run_task(checker, (struct task){env, .expectations = expectations}, out, e);
}

bool check_trial(const struct checker *checker, const struct strings *env,
                 const struct expectation_list *expectations, struct check *out, struct err *e)
{
    return run_task(checker, (struct task){env, expectations, .trial = true}, out, e);
}

bool check_confirm(const struct checker *checker, const struct strings *env,
                   const struct expectation_list *expectations, const struct check *trial,
                   struct check *out, struct err *e)
{
    const struct listing *tested = trial->listing.devices.count ? &trial->listing : NULL;
    return run_task(checker, (struct task){env, expectations, .tested = tested}, out, e);
}

bool check_diagnose(const struct checker *checker, const struct strings *env, struct check *out,
                    struct err *e)
{
    return run_task(checker, (struct task){env, &(struct expectation_list){0}, .thorough = true},
                    out, e);
}

bool check_blames_runtime(const struct check *check)
{
    LIST_EACH (const struct finding, finding, &check->findings)
        if (finding->severity == SEVERITY_ERROR && finding->any_runtime)
            return false;
    return true;
}

struct expectation *check_expect(const struct receipt *receipt)
{
    struct expectation *expected = MEM_NEW(struct expectation);
    const char *found = receipt->release.found;
    if (!receipt->release.addon)
        expected->folder = found ? path_parent(fs_resolve(found)) : fs_resolve(receipt->tree);
    return expected;
}
