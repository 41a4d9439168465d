#include "app/reproduce.h"

#include "app/run_python.h"
#include "base/map.h"
#include "base/path.h"
#include "catalog/level_zero.h"
#include "catalog/parts.h"
#include "catalog/settings.h"
#include "host/cpu.h"
#include "host/cpu_target.h"
#include "host/libraries.h"
#include "host/python.h"
#include "os/conditions.h"
#include "os/proc.h"
#include "os/sha256.h"
#include "os/sys.h"
#include "plan/run.h"
#include "plan/variables.h"
#include "python/venv.h"
#include "report/lock.h"
#include "report/stored.h"

#include <string.h>

#define unmatched(replay, ...) list_add(&(replay)->unmatched, str_format(__VA_ARGS__))

/* A report could pin any package, which would then run as a driver. So without --trust we accept
 * its packages only if the catalogue, or our own recipe on the user's index, gives the same
 * digests. */
static bool vouch(struct app *app, const struct reproduce_request *asked,
                  const struct request *request, const struct release *theirs,
                  const struct release **ours, struct err *e)
{
    struct release_list candidates = catalog_candidates(request, sys_target());
    bool wants_faults = asked->trust && catalog_faults(request->runtime, theirs);
    LIST_EACH (const struct release, release, &candidates)
        if (!wants_faults && release_within(theirs, *ours = release))
            return true;
    *ours = theirs;
    if (asked->trust)
        return true;
    if (!candidates.count && theirs->origin != ORIGIN_ARCHIVE) {
        struct resolver resolver;
        struct tree tree;
        bool ok = app_resolver(app, &asked->run.sources, sys_target(), &resolver, e) &&
                  resolve_release(&resolver, request, &tree, &(bool){false}, e);
        fetcher_release(resolver.fetcher);
        if (!ok || release_within(theirs, *ours = tree.offer.release))
            return ok;
    }
    err_set(e, ERR_USAGE,
            "the report's %s %s has packages that neither the catalogue nor your index vouches for",
            theirs->runtime, theirs->version);
    return err_fix(
        e, "their code would run with your rights; if you trust the report's author, pass --trust");
}

/* Turns one of the report's runtimes into a request, and pins it if it can be had here. */
static bool request_for(struct app *app, const struct reproduce_request *asked,
                        const cJSON *runtime, const struct release_list *releases,
                        struct replay *out, struct request *request, struct err *e)
{
    const char *name = json_text(runtime, "name"), *version = json_text(runtime, "version");
    const struct runtime *known = catalog_runtime(&app->catalog, name);
    *request =
        (struct request){known, .version = version && path_is_plain_name(version) ? version : NULL};
    if (!known || (known->addon && !needs_runtime(known))) {
        unmatched(out, "the driver %s, which is not one of ours", name ? name : "with no name");
        request->runtime = NULL;
        return true;
    }
    if (known->locked) {
        request->version = NULL;
        if (!str_equal(known->releases.items[0]->version, version))
            unmatched(out, "%s %s, since your lock has %s", name, version ? version : "",
                      known->releases.items[0]->version);
        return true;
    }
    LIST_EACH (const struct release, release, releases) {
        if (!str_equal(release->runtime, name) || !str_equal(release->target, sys_target()->name))
            continue;
        struct release_list one = {0};
        const struct release *pinned = NULL;
        request->version = release->version;
        request->parts = parts_of(release);
        if (!vouch(app, asked, request, release, &pinned, e))
            return false;
        if (pinned != release && catalog_faults(known, release))
            unmatched(out, "a fault of the report's %s, which only --trust rebuilds: %s", name,
                      catalog_faults(known, release));
        list_add(&one, pinned);
        return lock_apply(&app->catalog, &one, &(struct request_list){0}, e);
    }
    unmatched(out,
              "the bytes of %s, which the report does not pin for this system; using %s from here",
              name, request->version ? request->version : "the newest");
    return true;
}

/* The user's own --expect-kernels replaces the job's, since they may run only some of its tests. */
static bool add_rules(const cJSON *report, struct rules *rules, struct err *e)
{
    struct rules theirs = rules_of(report);
    LIST_EACH (const char, text, &theirs.suppress)
        if (!rules_check_suppression(text, e))
            return false;
    if (rules->expect_kernels)
        theirs.expect_kernels = 0;
    *rules = rules_join(*rules, &theirs);
    return true;
}

static bool get_runtimes(struct app *app, const struct reproduce_request *asked,
                         const cJSON *report, struct tree_list *trees, struct replay *out,
                         struct err *e)
{
    /* A runtime that fails its check may be the very thing to reproduce. */
    struct run_options how = {
        asked->run.sources,        .no_check = true,   .dry_run = asked->run.dry_run,
        .rules = asked->run.rules, .like = NO_PROFILE, .no_kernel_cache = true,
        .drops_addons = true};
    struct release_list releases = {0};
    how.sources.rebuilds_faults = true;
    if (!add_rules(report, &how.rules, e))
        return err_wrap(e, "cannot use the report's suppressions");
    if (!lock_parse(json_get(report, "lock"), &releases, e))
        return err_wrap(e, "cannot use the report's lock");
    if (json_get(report, "like") && !profile_parse(json_get(report, "like"), &how.profile, e))
        return err_wrap(e, "cannot use the report's GPU profile");
    JSON_EACH (runtime, json_get(report, "runtimes")) {
        struct request request;
        struct run run = {.scratch = out->run.scratch};
        bool ok = request_for(app, asked, runtime, &releases, out, &request, e) &&
                  (!request.runtime || run_prepare(app, &how, &request, &run, e));
        out->run.scratch = run.scratch;
        if (!ok)
            return false;
        if (!request.runtime)
            continue;
        if (!trees->count)
            out->run = (struct run){run.tree, .env = run.env, .choosers = run.choosers,
                                    .scratch = run.scratch};
        if (run.record) {
            out->run.record = run.record;
            out->run.rules = run.rules;
        }
        list_add(trees, run.tree);
        list_extend(&out->run.leases, &run.leases);
        list_extend(&out->run.steps, &run.steps);
    }
    if (!trees->count) {
        err_set(e, ERR_USAGE, "the report has no runtime that ocl-setup can install");
        return err_fix(e, "`ocl-setup diff` compares it with this machine");
    }
    JSON_EACH (addon, json_get(report, "addons")) {
        struct request request;
        if (!request_for(app, asked, addon, &releases, out, &request, e) ||
            (request.runtime && request.runtime->addon &&
             !run_add_addon(app, &how, &request, &out->run, e)))
            return false;
    }
    size_t devices = (size_t)cJSON_GetArraySize(json_get(json_get(report, "check"), "devices"));
    if (devices > trees->count)
        unmatched(out, "%zu other device(s) that the report's job saw", devices - trees->count);
    return true;
}

static void set(struct replay *out, const char *name, const char *value)
{
    list_add(&out->variables, str_format("%s=%s", name, value));
    list_add(&out->run.choosers, name);
}

static void match_variables(const struct app *app, bool trust, const cJSON *theirs,
                            struct replay *out)
{
    struct strings names = settings_all(&app->catalog);
    struct strings wiring = str_split("OCL_ICD_VENDORS OCL_ICD_FILENAMES OPENCL_VENDOR_PATH "
                                      "ZEL_LIBRARY_PATH LD_LIBRARY_PATH",
                                      " ");
    LIST_EACH (const char, name, &names)
        if (settings_is_cache_folder(&app->catalog, name))
            list_add(&wiring, name);
    if (variables_value(&out->run.env, LEVEL_ZERO_DRIVERS_VARIABLE))
        list_add(&wiring, LEVEL_ZERO_DRIVERS_VARIABLE);
    LIST_EACH (const char, name, &names)
        if (!str_listed(&wiring, name) && sys_env(name) && !json_text(theirs, name) &&
            str_equal(proc_variable(&out->run.env, name), sys_env(name)) &&
            !variables_is_our_selector(proc_variable(&out->run.env, SELECTOR_RECORD), name,
                                       sys_env(name)))
            list_add(&out->run.env, name);
    JSON_EACH (variable, theirs) {
        const char *name = variable->string, *value = cJSON_GetStringValue(variable);
        if (!name || !value || str_listed(&wiring, name))
            continue;
        if (settings_is_harmless(&app->catalog, name, value) || (trust && path_is_plain_name(name)))
            set(out, name, value);
        else
            unmatched(out,
                      "the variable %s, which is not safe to take from a report without --trust",
                      name);
    }
    /* Our PYOPENCL_TEST would override the job's PYOPENCL_CTX, so remove it. */
    if (json_text(theirs, "PYOPENCL_CTX") && !json_text(theirs, "PYOPENCL_TEST"))
        list_add(&out->run.env, "PYOPENCL_TEST");
}

static void set_unless_given(const cJSON *given, struct replay *out, const char *name,
                             const char *value)
{
    if (!json_text(given, name))
        set(out, name, value);
}

static void match_cpu(const struct app *app, const cJSON *report, struct replay *out)
{
    const cJSON *cpu = json_get(report, "cpu"), *given = json_get(report, "variables");
    struct strings features = json_texts(json_get(cpu, "features")), own = host_cpu().features;
    const struct cpu_target *theirs = cpu_target_of(&features), *ours = cpu_target_of(&own);
    if (theirs && ours && theirs > ours) {
        struct strings variables = cpu_target_all_variables(theirs, &app->catalog);
        LIST_EACH (const char, variable, &variables) {
            const char *name = str_before(variable, "=");
            set_unless_given(given, out, name, variable + strlen(name) + 1);
        }
    } else if (theirs && theirs != ours) {
        unmatched(out, "the CPU target %s; this CPU has %s", theirs->name,
                  ours ? ours->name : "none that is known");
    }
    unsigned long long cores = json_size(cpu, "cores");
    struct strings limits = settings_core_limits(&app->catalog);
    out->cores = cores < sys_cores() ? (unsigned)cores : 0;
    /* Only some runtimes follow the affinity mask. */
    LIST_EACH (const char, name, &limits)
        if (out->cores)
            set_unless_given(given, out, name, str_format("%llu", cores));
    if (cores > sys_cores())
        unmatched(out, "%llu cores; this machine has %u", cores, sys_cores());
}

/* Only NAME==VERSION, and only wheels, so that a report can give no URL, option or build script. */
static struct strings requirements_of(const cJSON *python, struct replay *out)
{
    struct strings requirements = {0}, names = json_texts(json_get(python, "local"));
    struct map local = {0};
    LIST_EACH (const char, name, &names)
        map_add(&local, name, name);
    JSON_EACH (package, json_get(python, "packages")) {
        const char *name = package->string, *version = cJSON_GetStringValue(package);
        if (!name || str_equal(name, "pip"))
            continue;
        if (version && path_is_plain_name(name) && path_is_plain_name(version) &&
            !map_get(&local, name))
            list_add(&requirements, str_format("%s==%s", name, version));
        else if (!map_get(&local, name))
            unmatched(out, "the Python package %s, which did not come from an index", name);
    }
    return requirements;
}

/* NULL if the report's job had no environment of its own, and none is asked for. */
static struct python_goal *python_goal_of(const cJSON *python, const char *store, bool wanted,
                                          struct replay *out)
{
    const char *version = json_text(python, "version");
    struct strings parts = str_split(version, ".");
    bool known =
        parts.count > 1 && str_glob("3.*", version) && !version[strspn(version, "0123456789.")];
    struct python_goal goal = {
        .version = known ? str_format("%s.%s", parts.items[0], parts.items[1]) : "3.x"};
    if (!known || !json_flag(python, "rebuild"))
        return wanted ? MEM_COPY(&goal) : NULL;
    goal.requirements = requirements_of(python, out);
    goal.folder =
        str_format("%s/venv-%.12s", store,
                   sha256_of_text(str_format("%s %s", version, str_join(&goal.requirements, " "))));
    return MEM_COPY(&goal);
}

static void compare_python(const struct reproduce_request *asked, const cJSON *theirs,
                           struct replay *out)
{
    const struct venv venv = {.folder = out->run.venv};
    const cJSON *ours =
        venv.folder ? python_inventory(venv_python(&venv), &out->run.env, asked->run.check.timeout)
                    : NULL;
    const char *version = json_text(theirs, "version"), *got = json_text(ours, "version");
    struct strings local = json_texts(json_get(theirs, "local")), lacking = {0};
    if (venv.folder && version && !str_equal(got, version))
        unmatched(out, "Python %s; this one is %s", version, got ? got : "broken");
    LIST_EACH (const char, name, &local)
        if (!json_get(json_get(ours, "packages"), name) && !str_equal(name, "pip") &&
            (venv.folder || !asked->run.with.count))
            list_add(&lacking, name);
    LIST_EACH (const char, name, &lacking)
        unmatched(out, "the Python package %s, which did not come from an index", name);
    out->lacks_project = lacking.count ? str_join(&lacking, ", ") : NULL;
}

/* An environment that cannot be built is one more thing that does not match, unless the user has
 * asked for packages. */
static bool match_python(const struct app *app, const struct reproduce_request *asked,
                         const cJSON *python, const char *store, struct replay *out, struct err *e)
{
    struct python_goal *goal = python_goal_of(python, store, asked->run.with.count, out);
    if (!goal)
        return true;
    if (!run_add_python(app, &asked->run, goal, &out->run, e)) {
        unmatched(out, "the Python environment: %s", e->message);
        return !asked->run.with.count;
    }
    LIST_EACH (const char, requirement, &goal->missing)
        unmatched(out, "the Python package %s, for which your index has no wheel", requirement);
    compare_python(asked, python, out);
    return true;
}

static bool match_kit(const struct app *app, const struct reproduce_request *asked,
                      const cJSON *report, struct replay *out, struct err *e)
{
    bool wanted = asked->run.build_kit || json_flag(report, "build_kit");
    if (!wanted || run_add_kit(app, &asked->run, &out->run, e))
        return true;
    unmatched(out, "the build kit: %s", e->message);
    return !asked->run.build_kit;
}

/* Only the limits that decide whether a kernel can run. */
static void match_limits(const cJSON *limits, struct replay *out)
{
    struct strings decisive = str_split("stack address_space data", " ");
    struct condition_list own = conditions_of_caller();
    LIST_EACH (const struct condition, condition, &own) {
        const char *theirs = json_text(limits, condition->name);
        if (theirs && str_listed(&decisive, condition->name) &&
            !conditions_imitate(condition->name, theirs))
            unmatched(out, "%s, which was %s; here it is %s", condition->title, theirs,
                      condition->value);
    }
}

static void match_system(const cJSON *report, struct replay *out)
{
    const cJSON *os = json_get(report, "os");
    const char *target = json_text(os, "target"), *glibc = json_text(os, "glibc"),
               *ours = host_glibc();
    if (target && !str_equal(target, sys_target()->name))
        unmatched(out, "the system %s; this is %s", target, sys_target()->name);
    if (glibc && ours && !str_equal(glibc, ours))
        unmatched(out, "glibc %s; this machine has %s", glibc, ours);
}

bool app_prepare_replay(struct app *app, const struct reproduce_request *asked, struct replay *out,
                        struct err *e)
{
    struct transaction transaction = app_begin(app, (struct state_query){0}, asked->run.dry_run);
    const cJSON *report = NULL;
    struct place place;
    struct tree_list trees = {0};
    struct plan together = {0};
    *out = (struct replay){0};
    if (!stored_read(asked->report, "report", &report, e) ||
        !place_in_scope(&transaction.state, false, &place, e))
        return false;
    const char *store = path_join(place.store.root, ENVIRONMENTS_FOLDER);
    const cJSON *python = json_get(report, "python");
    match_system(report, out);
    if (!get_runtimes(app, asked, report, &trees, out, e))
        return false;
    plan_run_together(&transaction.state.machine, &trees, store, &together, &out->run.env);
    if (!transaction_apply(&transaction, &together, e))
        return false;
    match_variables(app, asked->trust, json_get(report, "variables"), out);
    match_cpu(app, report, out);
    list_extend(&out->run.env, &out->variables);
    transaction_unlock(&transaction);
    list_extend(&out->run.steps, &transaction.steps);
    if (!match_kit(app, asked, report, out, e) || !match_python(app, asked, python, store, out, e))
        return false;
    match_limits(json_get(report, "limits"), out);
    return true;
}

bool app_check_replay(const struct app *app, const struct check_request *request,
                      const struct replay *replay, struct check *out, struct err *e)
{
    const struct state state = app_begin(app, (struct state_query){0}, false).state;
    const struct checker checker = app_checker(app, &state, request);
    return check_run(&checker, &replay->run.env, &(struct expectation_list){0}, out, e);
}
