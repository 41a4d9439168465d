#include "app/run.h"

#include "app/acquire.h"
#include "apply/launch.h"
#include "apply/registration.h"
#include "os/sys.h"
#include "plan/run.h"
#include "resolve/fallback.h"

#include <string.h>

enum { LONGEST_REPORT = 16000 };

struct runner {
    const struct app *app;
    const struct run_options *options;
    struct transaction transaction;
    struct resolver resolver;
    const struct wired *in_use; /* set if that is what the command gets */
    struct run *result;
};

/* A tree that is there already stays in its root. A new one goes where a job's install would, but
 * an elevated job keeps to the root that the registry may point into. */
static bool place_for(struct runner *runner, const struct tree *tree, struct place *out,
                      struct err *e)
{
    struct state *state = &runner->transaction.state;
    bool system = machine_needs_registry(&state->machine);
    if (tree->source == TREE_MOVED)
        *out = (struct place){{.root = tree->receipt.root}, system};
    else if (!place_in_scope(state, system, out, e))
        return false;
    const struct root *root = state_root(state, out->store.root);
    if (!root->writable && state->named_root) {
        state_learn_privilege(state);
        out->store = plan_store(&state->machine, root);
    }
    return true;
}

static bool get_tree(struct runner *runner, const struct request *request, struct tree *tree,
                     bool *unavailable, struct err *e)
{
    struct transaction *transaction = &runner->transaction;
    const struct resolver *resolver = &runner->resolver;
    bool wired = runner->in_use && str_equal(runner->in_use->runtime, request->runtime->name) &&
                 resolve_wired(resolver, request->runtime, runner->in_use, tree);
    if (!wired && !resolve_release(resolver, request, tree, unavailable, e))
        return false;
    if (tree->source == TREE_INSTALLED)
        return true;
    struct place place;
    bool ok = place_for(runner, tree, &place, e);
    /* It resolves again under the lock: another job may have installed it meanwhile. */
    if (ok && tree->source == TREE_OFFERED)
        ok = acquire_root(runner->app, transaction, &place, false, e) &&
             resolve_release(resolver, request, tree, unavailable, e);
    ok = ok && acquire_tree(transaction, resolver, &place, request, tree, e);
    transaction_unlock(transaction);
    return ok;
}

/* The runtime's own tree, else the build kit's; or NULL, which the check then explains. */
static struct tree *get_loader(struct runner *runner, struct tree *runtime)
{
    const struct request request = {.runtime = catalog_runtime(&runner->app->catalog, BUILD_KIT)};
    struct tree *kit = MEM_NEW(struct tree);
    if (receipt_loader(&runtime->receipt))
        return runtime;
    return request.runtime && sys_target()->build_kit_has_loader &&
                   get_tree(runner, &request, kit, &(bool){false}, &(struct err){0}) &&
                   receipt_loader(&kit->receipt)
               ? kit
               : NULL;
}

static bool attempt(void *context, const struct request *request, bool *try_another, struct err *e)
{
    struct runner *runner = context;
    struct run_goal goal = {MEM_NEW(struct tree), .check = !runner->options->no_check};
    struct plan plan = {0};
    if (!get_tree(runner, request, goal.runtime, try_another, e))
        return false;
    if (runner->resolver.needs_loader)
        goal.loader = get_loader(runner, goal.runtime);
    if (sys_target()->registration == REGISTER_REGISTRY)
        say_step(runner->app->events, "Drivers in the registry stay visible to the command.");
    runner->result->tree = goal.runtime;
    runner->result->env = plan_run(&runner->transaction.state.machine, &goal, &plan);
    if (transaction_apply(&runner->transaction, &plan, e))
        return true;
    *try_another = e->kind == ERR_CHECK;
    return false;
}

/* `doctor --fix` wires drivers that the catalogue does not know. */
static bool request_in_use(struct runner *runner, struct request *out, struct err *e)
{
    const struct state *state = &runner->transaction.state;
    struct view view = view_in_use(state);
    const struct wired *entry = runner->in_use =
        runner->options->sources.urls.count ? NULL : view_main(&view);
    *out = (struct request){0};
    if (entry) {
        const struct runtime *known = catalog_runtime(&runner->app->catalog, entry->runtime);
        const struct runtime recorded = {entry->runtime, entry->runtime, "",
                                         .platform = entry->platform,
                                         .variables = entry->variables};
        *out = (struct request){known ? known : MEM_COPY(&recorded), entry->version};
    }
    return state_is_readable(state, e);
}

static bool prepare(struct runner *runner, const struct request *named, struct err *e)
{
    struct request request;
    runner->resolver.roots = view_roots_for(&runner->transaction.state,
                                            named && named->runtime ? named->runtime->name : NULL);
    return (named || request_in_use(runner, &request, e)) &&
           resolve_with_fallback(&runner->resolver, named ? named : &request, attempt, runner, e);
}

bool run_prepare(const struct app *app, const struct run_options *options,
                 const struct request *request, struct run *out, struct err *e)
{
    if (request && request->runtime && request->runtime->addon)
        return err_set(e, ERR_USAGE, "a command needs a runtime, and %s has no device",
                       request->runtime->name);
    struct runner runner = {app, options, .result = out};
    struct transaction *transaction = &runner.transaction;
    *out = (struct run){0};
    if (!app_resolver(app, &options->sources, sys_target(), &runner.resolver, e))
        return false;
    runner.resolver.verify = options->verify;
    /* Until it has its lease, an uninstall may take the tree away. */
    bool ok = false;
    do {
        *transaction = app_begin(app, (struct state_query){0}, options->dry_run);
        transaction->fetcher = runner.resolver.fetcher;
        transaction->checker = app_checker(app, &transaction->state, &options->check);
        runner.resolver.needs_loader = !transaction->state.machine.job_loader;
        ok = prepare(&runner, request, e);
    } while (!ok && transaction->outdated);
    fetcher_release(runner.resolver.fetcher);
    out->leases = transaction->leases;
    out->steps = transaction->steps;
    return ok;
}

bool run_command(const struct app *app, const struct run *run, const struct strings *command,
                 bool strict, int *status, struct err *e)
{
    const struct runtime *runtime = run->tree->runtime;
    struct launch launch = {*command, run->env, run->leases, .status = *status};
    /* On stderr, a test runner would swallow the reports of every test that passes. */
    if (runtime->log_variable && !sys_env(runtime->log_variable) && sys_target()->named_pipes)
        launch.log_variable = runtime->log_variable;
    bool ok = launch_command(&launch, e);
    *status = launch.status;
    const char *reports = launch.reports ? str_trim(launch.reports) : "";
    if (!ok || !*reports)
        return ok;
    const char *text =
        str_format("%s found faults in the kernels:\n%.*s%s", runtime->title, LONGEST_REPORT,
                   reports, strlen(reports) > LONGEST_REPORT ? "\n..." : "");
    if (!strict) {
        say_warning(app->events, "%s", text);
        return true;
    }
    *status = *status ? *status : ERR_CHECK;
    return err_set(e, ERR_CHECK, "%s", text);
}

void run_finish(const struct app *app)
{
    struct err e = {0};
    if (!registration_end(&e))
        say_warning(app->events, "%s", e.message);
}
