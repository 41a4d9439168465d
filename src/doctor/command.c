#include "doctor/command.h"

#include "base/text.h"
#include "doctor/allowed.h"
#include "doctor/halve.h"
#include "doctor/kernel_faults.h"
#include "doctor/repeats.h"
#include "doctor/rules.h"
#include "os/conditions.h"
#include "os/fs.h"
#include "os/proc.h"
#include "os/sys.h"
#include "probe/caches.h"

#include <string.h>

enum { SHOWN_LINES = 15 };

/* How one run differs from the unchanged command. */
struct change {
    const char *words;
    struct strings env;
    struct strings reset;  /* conditions to reset to their usual values */
    struct strings caches; /* variables that get a new, empty folder in each run */
    bool may_hide_device;  /* the tests could then pass by being skipped */
    bool sanitizes;
};

struct search {
    const struct command_case *what;
    struct command_run_list *runs;
    const char *scratch;
    struct finding_list findings;
    struct strings idle; /* changes with which it passed, but launched no kernel */
    const char *flaky;   /* how its runs have disagreed, or NULL */
    bool done;
    bool lacks_replays; /* it launches kernels, and no simulator is installed */
};

static struct strings environment_of(const struct search *search, const struct change *change)
{
    struct strings env = {0};
    list_extend(&env, &search->what->env);
    list_extend(&env, &change->env);
    LIST_EACH (const char, name, &change->caches) {
        const char *folder = str_format("%s/%zu-%s", search->scratch, search->runs->count, name);
        fs_make_folders(folder, &(struct err){0});
        list_add(&env, str_format("%s=%s", name, folder));
    }
    return env;
}

static const char *next_record(const struct search *search)
{
    return str_format("%s/%zu", search->scratch, search->runs->count);
}

/* NULL if it cannot be started. */
static const struct command_run *run(const struct search *search, const struct change *change,
                                     bool counted, struct err *e)
{
    const struct command_case *what = search->what;
    struct proc proc = {what->argv, environment_of(search, change), .timeout = what->timeout,
                        .as_caller = true, .reset = change->reset};
    struct counting counting = {0};
    if (counted)
        counting = launches_prepare(what->diagnosis, &proc.env, next_record(search),
                                    change->sanitizes ? &what->sanitizer : NULL);
    list_extend(&proc.env, &counting.env);
    if (!proc_run(&proc, e))
        return NULL;
    const char *problem = proc.timed_out ? str_format("did not end within %g s", what->timeout)
                          : proc.signal  ? str_format("crashed (%s)", proc.signal)
                          : proc.status  ? str_format("exited with status %d", proc.status)
                                         : NULL;
    struct command_run *result = MEM_NEW(struct command_run);
    *result = (struct command_run){change->words, problem, text_last_lines(proc.log, SHOWN_LINES),
                                   counted ? launches_counted(&counting) : LAUNCHES_UNKNOWN};
    list_add(search->runs, result);
    say_step(what->events, "The command %s%s%s%s", problem ? "fails" : "passes",
             *change->words ? " " : "", change->words,
             result->launches == LAUNCHES_UNKNOWN
                 ? ""
                 : str_format(" (kernels launched: %lld)", result->launches));
    return result;
}

bool command_try(const struct command_case *what, struct command_run_list *runs, struct err *e)
{
    return run(&(struct search){what, .runs = runs}, &(struct change){.words = ""}, false, e);
}

static const struct change AS_IT_IS = {.words = "as it is"};

static bool passes(const struct search *search, const struct change *change)
{
    const struct command_run *result = run(search, change, false, &(struct err){0});
    return result && !result->problem;
}

/* Counts the launches of a passing run. Counting changes how the drivers are found, so it needs
 * separate runs, and those can only rule a cause out. */
static long long launches_of_pass(const struct search *search, const struct change *change)
{
    const struct command_run *result = run(search, change, true, &(struct err){0});
    return result && !result->problem ? result->launches : LAUNCHES_UNKNOWN;
}

static bool helps(struct search *search, const struct change *change)
{
    if (search->done || !passes(search, change))
        return false;
    if (!change->may_hide_device || launches_of_pass(search, change))
        return true;
    str_list_once(&search->idle, change->words);
    return false;
}

struct repetition {
    const struct search *search;
    const struct change *change;
};

static bool passes_again(const void *context, bool changed)
{
    const struct repetition *repetition = context;
    return passes(repetition->search, changed ? repetition->change : &AS_IT_IS);
}

/* Why a passing run may not have done the command's work, or NULL if there is no doubt. */
static const char *doubt_about(long long before, long long after, bool same_devices)
{
    if (after == LAUNCHES_UNKNOWN)
        return "Its kernels could not be counted";
    if (!after)
        return "It launches no kernel either way";
    if (after < before && same_devices)
        return str_format("It then launches only %lld of its %lld kernels", after, before);
    return NULL;
}

static const char *observed(const struct search *search)
{
    const struct command_run *first = search->runs->items[0];
    return str_format("the command %s%s%s", first->problem, *first->output ? ". It printed:\n" : "",
                      first->output);
}

/* Adds a finding whose fix is `change`, if repeated runs confirm it. */
static void confirm(struct search *search, const struct change *change, struct finding *finding,
                    bool same_devices)
{
    if (!repeats_agree(passes_again, &(struct repetition){search, change}, REPEATS_OF_COMMAND)) {
        search->flaky =
            search->runs->items[search->runs->count - 1]->problem
                ? str_format("it passed %s, and failed when that was repeated", change->words)
                : "it failed, and passed later with nothing changed";
        search->done = true;
        return;
    }
    long long after = launches_of_pass(search, change);
    const struct command_run *plain = run(search, &AS_IT_IS, true, &(struct err){0});
    long long before = plain ? plain->launches : LAUNCHES_UNKNOWN;
    if (!after && (before > 0 || change->may_hide_device)) {
        str_list_once(&search->idle, change->words);
        return;
    }
    const char *doubt = doubt_about(before, after, same_devices);
    if (doubt)
        finding->cause = str_format("%s\n%s, so its tests may just be skipped.\n" UNTESTED,
                                    finding->cause, doubt);
    search->done = finding->tested = !doubt;
    list_add(&search->findings, finding);
}

static struct finding *new_finding(const char *id)
{
    struct finding *finding = MEM_NEW(struct finding);
    *finding = (struct finding){id, .severity = SEVERITY_ERROR, .link = AT_PROGRAM};
    return finding;
}

static const char *names_of(const struct strings *changes)
{
    struct strings names = {0};
    LIST_EACH (const char, change, changes)
        list_add(&names, str_before(change, "="));
    return names.count > 4 ? str_format("%zu variables", names.count) : str_join(&names, ", ");
}

/* One kind of change. `make` builds it from any subset of the items that are being bisected. */
struct kind {
    struct search *search;
    struct change (*make)(const struct strings *items);
};

static bool subset_helps(const void *context, const struct strings *items)
{
    const struct kind *kind = context;
    const struct change change = kind->make(items);
    return helps(kind->search, &change);
}

static struct change without(const struct strings *names)
{
    return (struct change){str_format("without %s", names_of(names)), *names,
                           .may_hide_device = true};
}

static struct change with_usual(const struct strings *names)
{
    return (struct change){str_format("with the usual %s", str_join(names, ", ")), .reset = *names};
}

static struct change with_fresh(const struct strings *caches)
{
    struct change change = {.words = str_format("with fresh caches (%s)", names_of(caches))};
    LIST_EACH (const char, cache, caches)
        list_add(strchr(cache, '=') ? &change.env : &change.caches, cache);
    return change;
}

/* A bad memory access can look like any other cause, or like flakiness, so try this first. */
static struct finding_list try_sanitizer(struct search *search)
{
    const struct change change = {"under --sanitize", .sanitizes = true};
    const char *record = next_record(search);
    const struct command_run *result = run(search, &change, true, &(struct err){0});
    if (!result)
        return (struct finding_list){0};
    search->lacks_replays = result->launches > 0 && search->what->lacks_simulator;
    return kernel_faults(search->what, record, observed(search));
}

static void try_caches(struct search *search)
{
    const struct command_case *what = search->what;
    const struct runtime_list *known = &what->diagnosis->probe->catalog->known;
    struct strings caches = {0};
    LIST_EACH (const struct runtime, runtime, known) {
        const struct kernel_cache *cache = &runtime->kernel_cache;
        struct strings own = cache->variable ? str_split(cache->variable, "") : cache->off;
        caches = str_union(&caches, &own);
    }
    struct strings others =
        str_split("SYCL_CACHE_DIR OPENCV_OPENCL_CACHE_DIR PYOPENCL_NO_CACHE=1", " ");
    list_extend(&caches, &others);
    struct strings needed = halve(subset_helps, &(struct kind){search, with_fresh}, &caches);
    if (!needed.count)
        return;
    const char *subject = proc_variable(&what->env, str_before(needed.items[0], "="));
    LIST_EACH (const struct runtime, runtime, known)
        if (str_equal(runtime->kernel_cache.variable, needed.items[0]))
            subject = caches_folder(&runtime->kernel_cache, &what->env, &(const char *){NULL});
    const struct change change = with_fresh(&needed);
    struct strings fix = str_unique(&change.env);
    LIST_EACH (const char, name, &change.caches)
        list_add(&fix,
                 str_format("%s=%s/cache-%lu", name, sys_place(PLACE_SPARE_ROOT), sys_process()));
    struct finding *finding = new_finding("kernel-cache-damaged");
    subject = subject ? subject : names_of(&needed);
    (void)found(
        finding, subject,
        "it passes with a fresh cache instead of %s, so clear that cache. With the old one, %s",
        subject, observed(search));
    fixed_by_variables(finding, fix, false);
    confirm(search, &change, finding, true);
}

static void try_conditions(struct search *search)
{
    struct strings unusual = conditions_resettable(),
                   needed = halve(subset_helps, &(struct kind){search, with_usual}, &unusual);
    struct finding *finding = new_finding("resource-limit");
    const struct change change = with_usual(&needed);
    if (found_conditions(finding, &needed, observed(search)))
        confirm(search, &change, finding, true);
}

/* Unsetting all variables at once may fail for a new reason, if the command needs one of them. So
 * each is also tried alone. */
static void try_variables(struct search *search)
{
    const struct command_case *what = search->what;
    const struct kind kind = {search, without};
    struct removable removable = allowed_to_remove(what->diagnosis, &what->env);
    struct strings settings = {0}, singles = {0};
    LIST_EACH (const char, name, &removable.settings)
        if (!str_listed(&what->ours, name))
            list_add(&settings, name);
    struct strings needed = halve(subset_helps, &kind, &settings);
    if (settings.count > 1)
        list_extend(&singles, &settings);
    list_extend(&singles, &removable.paths);
    LIST_EACH (const char, name, &singles) {
        struct strings one = str_split(name, "");
        if (!needed.count && !str_listed(&what->ours, name) && subset_helps(&kind, &one))
            needed = one;
    }
    if (!needed.count)
        return;
    struct finding *finding = new_finding("variable-breaks-opencl");
    const char *names = str_join(&needed, ", ");
    const struct change change = without(&needed);
    (void)found(finding, names, "it passes without %s. With that set, %s", names, observed(search));
    fixed_by_variables(finding, needed, false);
    confirm(search, &change, finding, true);
}

static void try_runtime(struct search *search, const struct alternative *other)
{
    const struct change change = {str_format("on %s alone", other->name), other->env,
                                  .may_hide_device = true};
    if (!helps(search, &change))
        return;
    struct finding *finding = new_finding("runtime-specific");
    (void)found(finding, other->name, "it passes when its only runtime is %s. As it is, %s",
                other->name, observed(search));
    (void)fixed_by(
        finding, "ocl-setup run %s -- %s", other->name,
        text_command(&search->what->argv, sys_target()->advice_syntax == SYNTAX_POWERSHELL));
    confirm(search, &change, finding, false);
}

static struct finding_list give_up(const struct search *search, const char *id, const char *cause,
                                   const char *fix)
{
    struct finding_list findings = {0};
    struct finding *finding = new_finding(id);
    (void)found(finding, search->what->argv.items[0], "%s. At first, %s\n" UNTESTED, cause,
                observed(search));
    finding->fix = fix;
    list_add(&findings, finding);
    return findings;
}

static struct finding_list conclude(const struct search *search, size_t alternatives)
{
    if (search->flaky)
        return give_up(search, "command-flaky", search->flaky,
                       "look for a race, or for state that one run leaves for the next");
    struct finding_list findings = {0};
    /* The search stops at a tested cause, so reverse the list to put that first. */
    for (size_t i = search->findings.count; i--;)
        list_add(&findings, search->findings.items[i]);
    if (findings.count)
        return findings;
    const char *idle =
        search->idle.count
            ? str_format(". It launches no kernel %s, so that only hides the failure",
                         str_join(&search->idle, " or "))
            : "";
    const char *fix =
        alternatives
            ? "look for the fault in the program"
            : "look for the fault in the program; to try another runtime, install it first";
    if (search->lacks_replays)
        fix = str_format("%s\nIts kernels were only guarded. To replay them, run `%s`", fix,
                         kernel_faults_command(search->what));
    return give_up(search, "command-fails",
                   str_format("no change makes it work: fresh caches, the usual limits, %zu other "
                              "runtime(s), or the removal of one of OpenCL's variables%s",
                              alternatives, idle),
                   fix);
}

struct finding_list command_diagnose(const struct command_case *what,
                                     const struct alternative_list *alternatives,
                                     struct command_run_list *runs)
{
    struct search search = {what, .runs = runs};
    struct err e = {0};
    if (!fs_make_scratch(&search.scratch, &e))
        return give_up(&search, "command-fails", str_format("no change was tried: %s", e.message),
                       e.fix ? e.fix : "make room for a temporary folder");
    struct finding_list faults = try_sanitizer(&search);
    if (faults.count) {
        fs_drop_scratch(search.scratch);
        return faults;
    }
    /* Before any search, one plain rerun is the cheapest test for flakiness. */
    if ((search.done = passes(&search, &(struct change){.words = "a second time"})))
        search.flaky = "it failed, and then passed with nothing changed";
    try_caches(&search);
    try_conditions(&search);
    try_variables(&search);
    LIST_EACH (const struct alternative, other, alternatives)
        try_runtime(&search, other);
    fs_drop_scratch(search.scratch);
    return conclude(&search, alternatives->count);
}
