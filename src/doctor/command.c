#include "doctor/command.h"

#include "base/path.h"
#include "base/text.h"
#include "catalog/settings.h"
#include "doctor/experiment.h"
#include "doctor/halve.h"
#include "doctor/rules.h"
#include "os/conditions.h"
#include "os/fs.h"
#include "os/interrupt.h"
#include "os/proc.h"
#include "os/sys.h"
#include "probe/caches.h"

#include <string.h>

/* Removing variables one by one ends after this many times the first run, or this many seconds if
 * that is longer. */
enum { SHOWN_LINES = 15, BUDGET_RUNS = 20, BUDGET_SECONDS = 120 };

struct search {
    const struct command_case *what;
    struct command_run_list *runs;
    const char *scratch;
    struct finding_list findings;
    size_t untried; /* variables */
};

static bool run(const struct command_case *what, struct proc proc, const char *change,
                struct command_run_list *runs, struct err *e)
{
    struct strings changes = proc.env;
    double start = sys_seconds();
    proc =
        (struct proc){what->argv, .timeout = what->timeout, .as_caller = true, .reset = proc.reset};
    list_extend(&proc.env, &what->env);
    list_extend(&proc.env, &changes);
    if (!proc_run(&proc, e))
        return false;
    const char *problem = proc.timed_out ? str_format("did not end within %g s", what->timeout)
                          : proc.signal  ? str_format("crashed (%s)", proc.signal)
                          : proc.status  ? str_format("exited with status %d", proc.status)
                                         : NULL;
    list_add(runs,
             MEM_COPY((&(struct command_run){
                 change, problem, text_last_lines(proc.log, SHOWN_LINES), sys_seconds() - start})));
    say_step(what->events, "The command %s%s%s", problem ? "fails" : "passes", *change ? " " : "",
             change);
    return true;
}

bool command_try(const struct command_case *what, struct command_run_list *runs, struct err *e)
{
    return run(what, (struct proc){0}, "", runs, e);
}

static bool passes(const struct search *search, struct proc proc, const char *change)
{
    return run(search->what, proc, change, search->runs, &(struct err){0}) &&
           !search->runs->items[search->runs->count - 1]->problem;
}

static const char *names_of(const struct strings *changes)
{
    struct strings names = {0};
    LIST_EACH (const char, change, changes)
        list_add(&names, str_before(change, "="));
    return names.count > 4 ? str_format("%zu variables", names.count) : str_join(&names, ", ");
}

static bool passes_without(const void *search, const struct strings *names)
{
    return passes(search, (struct proc){.env = *names}, str_format("without %s", names_of(names)));
}

static bool passes_with_usual(const void *search, const struct strings *names)
{
    return passes(search, (struct proc){.reset = *names},
                  str_format("with the usual %s", str_join(names, ", ")));
}

/* A bare name gets a folder that is empty in each run. */
static bool passes_with_fresh(const void *context, const struct strings *caches)
{
    const struct search *search = context;
    struct proc proc = {0};
    LIST_EACH (const char, cache, caches)
        list_add(&proc.env, strchr(cache, '=') ? cache
                                               : str_format("%s=%s/%zu-%s", cache, search->scratch,
                                                            search->runs->count, cache));
    return passes(search, proc, str_format("with fresh caches (%s)", names_of(caches)));
}

static struct finding *add_finding(struct search *search, const char *id)
{
    struct finding *finding = MEM_NEW(struct finding);
    *finding = (struct finding){id, .severity = SEVERITY_ERROR, .link = AT_PROGRAM, .tested = true};
    list_add(&search->findings, finding);
    return finding;
}

static const char *observed(const struct search *search)
{
    const struct command_run *first = search->runs->items[0];
    return str_format("the command %s%s%s", first->problem, *first->output ? ". It printed:\n" : "",
                      first->output);
}

static void try_caches(struct search *search)
{
    const struct command_case *what = search->what;
    struct strings caches = {0};
    LIST_EACH (const struct runtime, runtime, &what->catalog->known) {
        const struct kernel_cache *cache = &runtime->kernel_cache;
        struct strings own = cache->variable ? str_split(cache->variable, "") : cache->off;
        caches = str_union(&caches, &own);
    }
    struct strings others =
        str_split("SYCL_CACHE_DIR OPENCV_OPENCL_CACHE_DIR XDG_CACHE_HOME PYOPENCL_NO_CACHE=1", " ");
    list_extend(&caches, &others);
    struct strings needed = halve(passes_with_fresh, search, &caches), changes = {0};
    if (!needed.count)
        return;
    const char *subject = proc_variable(&what->env, str_before(needed.items[0], "="));
    LIST_EACH (const struct runtime, runtime, &what->catalog->known)
        if (str_equal(runtime->kernel_cache.variable, needed.items[0]))
            subject = caches_folder(&runtime->kernel_cache, &what->env, &(const char *){NULL});
    LIST_EACH (const char, cache, &needed)
        list_add(&changes, strchr(cache, '=')
                               ? cache
                               : str_format("%s=%s/cache-%lu", cache, sys_place(PLACE_SPARE_ROOT),
                                            sys_process()));
    struct finding *finding = add_finding(search, "kernel-cache-damaged");
    subject = subject ? subject : names_of(&needed);
    (void)found(
        finding, subject,
        "it passes with a fresh cache in place of that of %s, so clear that. With the cache, %s",
        subject, observed(search));
    fixed_by_variables(finding, changes, true);
}

static void try_conditions(struct search *search)
{
    struct strings unusual = conditions_resettable(),
                   needed = halve(passes_with_usual, search, &unusual);
    if (needed.count)
        found_conditions(add_finding(search, "resource-limit"), &needed, observed(search));
}

/* The command may need some variable, and then fails without all of them for another reason. So
 * each is tried alone too, OpenCL's own first. */
static void try_variables(struct search *search)
{
    const struct command_case *what = search->what;
    struct strings useful = {0}, others = experiment_suspects(&what->env, &useful),
                   groups[3] = {{0}};
    struct strings all = str_union(&others, &useful);
    LIST_EACH (const char, name, &all)
        if (!str_listed(&what->ours, name))
            list_add(&groups[settings_is_known(what->catalog, name) ? 0
                             : str_listed(&useful, name)            ? 2
                                                                    : 1],
                     name);
    struct strings needed = halve(passes_without, search, &groups[1]),
                   order = str_union(&groups[0], &groups[1]);
    double budget = BUDGET_RUNS * search->runs->items[0]->seconds;
    double deadline = sys_seconds() + (budget > BUDGET_SECONDS ? budget : BUDGET_SECONDS);
    list_extend(&order, &groups[2]);
    for (size_t i = 0; !needed.count && i < order.count && !interrupt_pending(); i++) {
        struct strings one = str_split(order.items[i], "");
        if (i >= groups[0].count && (search->findings.count || sys_seconds() > deadline))
            search->untried++;
        else if (passes_without(search, &one))
            needed = one;
    }
    if (!needed.count)
        return;
    struct finding *finding = add_finding(search, "variable-breaks-opencl");
    const char *names = str_join(&needed, ", ");
    (void)found(finding, names, "it passes without %s. With that, %s", names, observed(search));
    fixed_by_variables(finding, needed, true);
}

static void try_runtimes(struct search *search, const struct alternative_list *alternatives)
{
    struct strings good = {0};
    LIST_EACH (const struct alternative, other, alternatives)
        if (passes(search, (struct proc){.env = other->env},
                   str_format("on %s alone", other->name)))
            list_add(&good, other->name);
    if (!good.count)
        return;
    struct finding *finding = add_finding(search, "runtime-specific");
    (void)found(finding, good.items[0], "it passes when its only runtime is %s. As it is, %s",
                str_join(&good, " or "), observed(search));
    (void)fixed_by(
        finding, "ocl-setup run %s -- %s", good.items[0],
        text_command(&search->what->argv, sys_target()->advice_syntax == SYNTAX_POWERSHELL));
}

static void give_up(struct search *search, const char *id, const char *cause, const char *fix)
{
    struct finding *finding = add_finding(search, id);
    finding->tested = false;
    (void)found(finding, search->what->argv.items[0], "%s. At first, %s\n" UNTESTED, cause,
                observed(search));
    finding->fix = fix;
}

struct finding_list command_diagnose(const struct command_case *what,
                                     const struct alternative_list *alternatives,
                                     struct command_run_list *runs)
{
    struct search search = {what, .runs = runs};
    /* Else whatever change came next would get the credit. */
    if (passes(&search, (struct proc){0}, "a second time")) {
        give_up(&search, "command-flaky", "it failed, and then passed with nothing changed",
                "look for a race, or for state that the first run leaves behind");
        return search.findings;
    }
    if (fs_make_scratch(&search.scratch, &(struct err){0}))
        try_caches(&search);
    try_conditions(&search);
    try_variables(&search);
    try_runtimes(&search, alternatives);
    fs_drop_scratch(search.scratch);
    if (search.findings.count && passes(&search, (struct proc){0}, "once more")) {
        search.findings = (struct finding_list){0};
        give_up(&search, "command-flaky", "it failed twice, and passed later with nothing changed",
                "look for a race, or for state that the earlier runs left behind");
    } else if (!search.findings.count) {
        give_up(&search, "command-fails",
                str_format("no change makes it pass: fresh caches, the usual limits, %zu other "
                           "runtime(s), or the removal of a variable%s",
                           alternatives->count,
                           search.untried
                               ? str_format(" (there was no time for %zu)", search.untried)
                               : ""),
                alternatives->count ? "look for the fault in the program"
                                    : "look for the fault in the program; to try another runtime, "
                                      "install it and run this again");
    }
    return search.findings;
}
