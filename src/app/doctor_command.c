#include "app/doctor_command.h"

#include "app/acquire.h"
#include "app/list.h"
#include "app/run.h"
#include "app/summary.h"
#include "base/path.h"
#include "ci/service.h"
#include "doctor/allowed.h"
#include "host/python.h"
#include "os/fs.h"
#include "os/proc.h"
#include "os/sys.h"
#include "plan/variables.h"
#include "resolve/simulator.h"

enum { DEFAULT_SECONDS = 3600 };

/* Keeps only the changes that an experiment may make. `run` also sets PATH and a compiler's
 * variables, which are left out. */
static struct strings allowed_part(const struct diagnosis *diagnosis, const struct strings *env)
{
    struct strings changes = {0};
    LIST_EACH (const char, change, env)
        if (str_starts(change, "OCL_SETUP_") ||
            allowed_to_change(diagnosis, str_before(change, "=")))
            list_add(&changes, change);
    return changes;
}

/* The installed runtimes on which to try the command, less one that is the command's only platform
 * already. */
static struct alternative_list alternatives_to(const struct app *app, const struct check *check,
                                               bool sanitizes)
{
    const struct listing *listing = &check->listing;
    const struct run_options how = {
        {.offline = true}, .no_check = true, .like = NO_PROFILE, .no_kernel_cache = true};
    const char *only =
        listing->platforms.count == 1 ? fs_resolve(listing->platforms.items[0]->library) : "";
    struct listed_tree_list trees = {0};
    struct alternative_list alternatives = {0};
    struct strings names = {0};
    /* Under --sanitize, try none: an alternative's `run` would hide the faults that now fail the
     * command. */
    if (sanitizes)
        return alternatives;
    /* Nor under a GPU profile: a plain device would pass what the profile refuses. */
    LIST_EACH (const struct device, device, &listing->devices)
        if (device->like)
            return alternatives;
    app_list(app, &trees, &(struct err){0});
    LIST_EACH (const struct listed_tree, tree, &trees) {
        const struct release *release = &tree->receipt->release;
        const struct request request = {catalog_runtime(&app->catalog, release->runtime),
                                        .version = release->version};
        const char *name = str_format("%s@%s", release->runtime, release->version);
        struct run run = {0};
        if (!request.runtime || release->addon || str_listed(&names, name) ||
            path_within(only, fs_resolve(tree->receipt->tree)))
            continue;
        list_add(&names, name);
        if (run_prepare(app, &how, &request, &run, &(struct err){0}))
            list_add(
                &alternatives,
                MEM_COPY((&(struct alternative){name, allowed_part(check->diagnosis, &run.env)})));
    }
    return alternatives;
}

static struct strings our_variables(const struct diagnosis *diagnosis)
{
    struct strings names = {0};
    struct strings recorded = str_split(proc_variable(&diagnosis->env, SELECTOR_RECORD), ";");
    LIST_EACH (const char, selector, &recorded) {
        const char *name = str_before(selector, "=");
        if (variables_is_our_selector(selector, name, proc_variable(&diagnosis->env, name)))
            list_add(&names, name);
    }
    LIST_EACH (const struct entry, entry, &diagnosis->entries) {
        if (!entry->read || !entry->together.passed)
            continue;
        if (entry->kind == ENTRY_VARIABLE || diagnosis->loader.chosen_by)
            list_add(&names,
                     entry->kind == ENTRY_VARIABLE ? entry->place : diagnosis->loader.chosen_by);
    }
    LIST_EACH (const struct runtime, runtime, &diagnosis->probe->catalog->known)
        LIST_EACH (const char, variable, &runtime->variables)
            if (str_equal(proc_variable(&diagnosis->env, str_before(variable, "=")),
                          variables_value(&runtime->variables, str_before(variable, "="))))
                list_add(&names, str_before(variable, "="));
    return names;
}

/* Doctor downloads nothing and installs nothing. So a simulator that no root has can come only from
 * a local folder, and goes to `scratch`. */
static bool borrow_simulator(const struct app *app, const struct strings *from,
                             const struct state *state, const char **scratch, struct tree *tree)
{
    const struct sources sources = {*from, .offline = true, .timeout = DEFAULT_SECONDS};
    const struct request request = {.runtime = tree->runtime};
    struct resolver resolver;
    struct err e = {0};
    bool ok = app_resolver(app, &sources, sys_target(), &resolver, &e);
    resolver = simulator_resolver(&resolver);
    resolver.roots = view_roots_for(state, request.runtime->name);
    ok = ok && resolve_release(&resolver, &request, tree, &(bool){false}, &e) &&
         tree->source != TREE_MOVED;
    struct transaction transaction = {app->events, .state = *state, .fetcher = resolver.fetcher};
    struct plan lease = {0};
    plan_step(&lease, STEP_LEASE)->tree = tree;
    /* Use a subfolder as the root, since the root's lock is released before the scratch folder's
     * lock may be. */
    if (ok && tree->source == TREE_OFFERED)
        ok = fs_make_scratch(scratch, &e) &&
             acquire_tree(&transaction, &resolver,
                          &(struct place){.store.root = path_join(*scratch, "root")}, &request,
                          tree, &e);
    transaction_unlock(&transaction);
    ok = ok && transaction_apply(&transaction, &lease, &e);
    fetcher_release(resolver.fetcher);
    return ok;
}

static void add_sanitizer(const struct app *app, const struct strings *from,
                          const struct state *state, const char **scratch,
                          struct command_case *what)
{
    struct layer *layer = &what->sanitizer;
    struct tree tree = {.runtime = catalog_simulator(&app->catalog, sys_target())};
    *layer = (struct layer){.leaves_faults = true, .sanitizes = true};
    summary_find_record(state, &layer->rules);
    LIST_EACH (const struct device, device, &what->diagnosis->all.listing.devices)
        if (!layer->profile)
            layer->profile = device->like;
    what->workspace = ci_workspace();
    what->lacks_simulator = tree.runtime && !borrow_simulator(app, from, state, scratch, &tree);
    if (tree.runtime && !what->lacks_simulator) {
        layer->simulator = tree.runtime;
        layer->simulator_driver = receipt_library(&tree.receipt);
    }
}

bool doctor_command(const struct app *app, const struct doctor_request *request,
                    struct doctor_result *result, struct err *e)
{
    struct command_case what = {.env = result->variables,
                                .ours = our_variables(result->check.diagnosis),
                                .timeout = request->command_timeout ? request->command_timeout
                                                                    : DEFAULT_SECONDS,
                                .diagnosis = result->check.diagnosis,
                                .events = app->events};
    list_extend(&what.argv, &request->command);
    what.argv.items[0] = host_find_program(request->command.items[0]);
    if (!command_try(&what, &result->runs, e))
        return false;
    if (!result->runs.items[0]->problem)
        return true;
    const struct state state = app_begin(app, (struct state_query){0}, false).state;
    struct alternative_list alternatives =
        alternatives_to(app, &result->check, app_sanitizes(&state));
    const char *scratch = NULL;
    add_sanitizer(app, &request->from, &state, &scratch, &what);
    struct finding_list own = command_diagnose(&what, &alternatives, &result->runs), all = {0};
    run_finish(app, &(struct run){.scratch = scratch});
    /* Put the check's errors first. They say more than the command's findings, such as "nothing
     * helps" or "another runtime works". */
    const struct finding_list *earlier = &result->check.findings;
    LIST_EACH (const struct finding, finding, earlier)
        if (finding->severity == SEVERITY_ERROR)
            list_add(&all, finding);
    list_extend(&all, &own);
    LIST_EACH (const struct finding, finding, earlier)
        if (finding->severity != SEVERITY_ERROR)
            list_add(&all, finding);
    result->check.findings = all;
    *e = (struct err){ERR_CHECK, str_format("%s: %s", all.items[0]->id, all.items[0]->cause),
                      all.items[0]->fix};
    return false;
}
