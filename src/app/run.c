#include "app/run.h"

#include "app/acquire.h"
#include "app/kernel_cache.h"
#include "app/kit.h"
#include "app/relay.h"
#include "app/run_layer.h"
#include "app/run_scratch.h"
#include "apply/launch.h"
#include "apply/registration.h"
#include "base/path.h"
#include "catalog/partners.h"
#include "catalog/parts.h"
#include "os/fs.h"
#include "os/proc.h"
#include "os/sys.h"
#include "plan/layer.h"
#include "plan/run.h"
#include "plan/variables.h"
#include "python/guard.h"
#include "python/task_runners.h"
#include "resolve/fallback.h"
#include "resolve/simulator.h"

#include <string.h>

/* The add-ons that `run` has given its command, as NAME@VERSION separated by spaces. */
#define ADDONS_VARIABLE "OCL_SETUP_ADDONS"

struct runner {
    const struct app *app;
    const struct run_options *options;
    struct transaction transaction;
    struct resolver resolver;
    const struct wired *in_use; /* the wired runtime, if the command is to get that one */
    struct tree_list addons;
    const struct profile *profile;
    const struct layer_cache *kernel_cache;
    struct run *result;
};

/* An installed tree stays in its root. A new one goes to the root for job scope. In an elevated job
 * it goes to the system's root, since the registry will point into it. */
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

/* The tree that supplies the loader: the runtime's own, or else the build kit's. If neither has
 * one, returns NULL, and the check explains the problem. */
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

static bool get_simulator(struct runner *runner, struct tree *tree, struct err *e)
{
    const struct resolver usual = runner->resolver;
    const struct request request = {.runtime = simulator_for(&usual, tree->runtime)};
    if (!request.runtime)
        return true;
    tree->simulator = MEM_NEW(struct tree);
    runner->resolver = simulator_resolver(&usual);
    runner->resolver.roots = view_roots_for(&runner->transaction.state, request.runtime->name);
    bool ok = get_tree(runner, &request, tree->simulator, &(bool){false}, e);
    runner->resolver = usual;
    return ok || simulator_is_missing(request.runtime, e);
}

static void name_addons(struct run *run)
{
    struct strings words = {0};
    LIST_EACH (const struct tree, tree, &run->addons)
        if (needs_runtime(tree->runtime)) {
            struct strings own = parts_words(&tree->receipt.release);
            list_extend(&words, &own);
        }
    if (words.count)
        list_add(&run->env, str_format(ADDONS_VARIABLE "=%s", str_join(&words, " ")));
}

static bool attempt(void *context, const struct request *request, bool *try_another, struct err *e)
{
    struct runner *runner = context;
    struct run_goal goal = {MEM_NEW(struct tree), .check = !runner->options->no_check,
                            .addons = runner->addons};
    struct plan plan = {0};
    if (!get_tree(runner, request, goal.runtime, try_another, e))
        return false;
    runner->result->rules = runner->options->rules;
    runner->result->rules.sanitize |= app_sanitizes(&runner->transaction.state);
    if (runner->result->rules.sanitize && !get_simulator(runner, goal.runtime, e))
        return false;
    if (!run_layer_add(runner->options, runner->profile, runner->kernel_cache,
                       &runner->transaction.state, &goal, runner->result, e))
        return false;
    run_scratch_add(runner->options, &goal, runner->result);
    if (runner->resolver.needs_loader)
        goal.loader = get_loader(runner, goal.runtime);
    if (sys_target()->registration == REGISTER_REGISTRY)
        say_step(runner->app->events, "Drivers in the registry stay visible to the command.");
    runner->result->tree = goal.runtime;
    runner->result->addons = runner->addons;
    partners_warn(partners_addon(&runner->options->addons), &goal.runtime->receipt.release,
                  runner->app->events);
    runner->result->env = plan_run(&runner->transaction.state.machine, &goal, &plan);
    if (runner->kernel_cache) {
        plan_kernel_cache(runner->kernel_cache, &plan);
        variables_add_kernel_cache(&runner->transaction.state.machine, &runner->result->env,
                                   runner->kernel_cache->folder);
    }
    name_addons(runner->result);
    runner->result->choosers = (struct strings){0};
    LIST_EACH (const char, change, &runner->result->env)
        if (strchr(change, '=') && !str_starts(change, "PATH="))
            str_list_once(&runner->result->choosers, str_before(change, "="));
    bool ok = transaction_apply(&runner->transaction, &plan, e);
    const struct device *device = runner->transaction.check.chosen;
    if (ok && device && device->unmatched.count) {
        say_step(runner->app->events,
                 "This runtime cannot match %s in %zu ways; --verbose lists them.",
                 profile_name(device->like), device->unmatched.count);
        say_detail(runner->app->events, "%s", str_join(&device->unmatched, "\n"));
    }
    *try_another = !ok && e->kind == ERR_CHECK && check_blames_runtime(&runner->transaction.check);
    return ok;
}

/* The request for the runtime in use. The catalogue may lack that runtime, since `doctor --fix`
 * wires any driver. */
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
        *out = (struct request){known ? known : MEM_COPY(&recorded), .version = entry->version};
    }
    return state_is_readable(state, e);
}

static bool get_addon(struct runner *runner, const struct request *request, struct err *e)
{
    struct tree *tree = MEM_NEW(struct tree);
    runner->resolver.roots = view_roots_for(&runner->transaction.state, request->runtime->name);
    list_add(&runner->addons, tree);
    return get_tree(runner, request, tree, &(bool){false}, e);
}

static bool has_addon(const struct runner *runner, const char *name)
{
    LIST_EACH (const struct tree, tree, &runner->addons)
        if (str_equal(tree->runtime->name, name))
            return true;
    return false;
}

/* Gives the command the add-ons of an enclosing `run`, and then those that are wired. Each is
 * installed already. */
static bool keep_addons(struct runner *runner, struct err *e)
{
    const struct state *state = &runner->transaction.state;
    const struct view view = view_in_use(state);
    struct strings enclosing = str_split(machine_variable(&state->machine, ADDONS_VARIABLE), " ");
    LIST_EACH (const char, word, &enclosing) {
        struct request request;
        if (catalog_request(&runner->app->catalog, word, &request, &(struct err){0}) &&
            request.runtime && !has_addon(runner, request.runtime->name) &&
            !get_addon(runner, &request, e))
            return false;
    }
    LIST_EACH (const struct wired, addon, &view.wiring.addons) {
        struct tree *tree = MEM_NEW(struct tree);
        if (!addon->traits || has_addon(runner, addon->runtime))
            continue;
        if (!resolve_wired(&runner->resolver, addon->traits, addon, tree)) {
            say_warning(runner->app->events,
                        "the command runs without %s, whose installed files cannot be used; "
                        "run `ocl-setup install %s`",
                        addon->traits->title, addon->runtime);
            continue;
        }
        /* Use the tree as it is, without deriving its files again, so that we need not write in its
         * root. */
        tree->source = TREE_INSTALLED;
        list_add(&runner->addons, tree);
    }
    return true;
}

static bool prepare(struct runner *runner, const struct request *named, struct err *e)
{
    struct request request;
    struct request_list all = {0};
    if (!named && !request_in_use(runner, &request, e))
        return false;
    if (!runner->options->no_kernel_cache &&
        !app_cache_goal(runner->options->kernel_cache, &runner->kernel_cache, e))
        return false;
    runner->profile = runner->options->profile;
    if (!runner->profile &&
        !app_profile(&runner->transaction.state, runner->options->like, &runner->profile, e))
        return false;
    list_add(&all, named ? named : &request);
    list_extend(&all, &runner->options->addons);
    if (!partners_allow(&all, e))
        return false;
    runner->transaction.checker.request.sycl |= partners_compiler(&all) != NULL;
    runner->transaction.checker.request.addons = runner->options->addons;
    runner->transaction.checker.request.skips_other_libraries = true;
    runner->addons = (struct tree_list){0};
    LIST_EACH (const struct request, addon, &runner->options->addons)
        if (!get_addon(runner, addon, e))
            return false;
    if (!runner->options->drops_addons && !keep_addons(runner, e))
        return false;
    runner->resolver.roots = view_roots_for(&runner->transaction.state,
                                            named && named->runtime ? named->runtime->name : NULL);
    return resolve_with_fallback(&runner->resolver, all.items[0], attempt, runner, e);
}

/* Calls `work`, and repeats it if an uninstall removed a tree before we had locked it. */
static bool until_leased(struct runner *runner,
                         bool (*work)(struct runner *, const struct request *, struct err *),
                         const struct request *request, struct err *e)
{
    const struct app *app = runner->app;
    const struct run_options *options = runner->options;
    struct transaction *transaction = &runner->transaction;
    if (!app_resolver(app, &options->sources, sys_target(), &runner->resolver, e))
        return false;
    runner->resolver.verify = options->verify;
    bool ok = false;
    do {
        *transaction = app_begin(app, (struct state_query){0}, options->dry_run);
        transaction->fetcher = runner->resolver.fetcher;
        transaction->checker = app_checker(app, &transaction->state, &options->check);
        runner->resolver.needs_loader = !transaction->state.machine.job_loader;
        ok = work(runner, request, e);
    } while (!ok && transaction->outdated);
    fetcher_release(runner->resolver.fetcher);
    list_extend(&runner->result->leases, &transaction->leases);
    list_extend(&runner->result->steps, &transaction->steps);
    return ok;
}

bool run_prepare(const struct app *app, const struct run_options *options,
                 const struct request *request, struct run *out, struct err *e)
{
    *out = (struct run){.scratch = out->scratch};
    if (request && request->runtime && request->runtime->addon)
        return err_set(e, ERR_USAGE, "a command needs a runtime, and %s has no device",
                       request->runtime->name);
    return until_leased(&(struct runner){app, options, .result = out}, prepare, request, e);
}

static bool add_addon(struct runner *runner, const struct request *request, struct err *e)
{
    struct plan plan = {0};
    if (!get_addon(runner, request, e))
        return false;
    const struct machine *machine = &runner->transaction.state.machine;
    struct run *run = runner->result;
    struct tree *tree = runner->addons.items[runner->addons.count - 1];
    plan_run_addon(machine, tree, run->tree, &plan, &run->env);
    if (needs_runtime(tree->runtime)) {
        list_add(&run->addons, tree);
        plan_run_libraries(machine, &run->addons, run_scratch(runner->options, run), &plan,
                           &run->env);
    }
    return transaction_apply(&runner->transaction, &plan, e);
}

bool run_add_addon(const struct app *app, const struct run_options *options,
                   const struct request *addon, struct run *run, struct err *e)
{
    return until_leased(&(struct runner){app, options, .result = run}, add_addon, addon, e);
}

bool run_add_kit(const struct app *app, const struct run_options *options, struct run *run,
                 struct err *e)
{
    struct request kit;
    if (catalog_request(&app->catalog, BUILD_KIT, &kit, e) &&
        run_add_addon(app, options, &kit, run, e))
        return true;
    if (e->kind != ERR_DOWNLOAD || !kit_of_the_machine().root)
        return false;
    say_warning(app->events, "%s; using this machine's own headers", e->message);
    return true;
}

bool run_command(const struct app *app, const struct run *run, const struct strings *command,
                 int *status, struct err *e)
{
    const struct runtime *runtime = run->tree->runtime;
    struct events *events = relay_events(app->events);
    struct launch launch = {*command, .leases = run->leases, .status = *status};
    struct strings choosers = str_unique(&run->choosers);
    list_extend(&launch.env, &run->env);
    list_add(&launch.env, RELAY_VARIABLE);
    struct strings warnings = task_runners_hand_on(&choosers, &launch.command, &launch.env);
    LIST_EACH (const char, warning, &warnings)
        say_warning(events, "%s", warning);
    if (run->venv && !guard_allows(command->items[0], run->venv, e))
        return false;
    bool ok = launch_command(&launch, e);
    *status = launch.status;
    if (!ok)
        return false;
    if (catalog_hint(runtime, *status))
        say_warning(events, "%s", catalog_hint(runtime, *status));
    if (proc_has_crashed(*status) && !run->rules.sanitize)
        say_warning(events, "the command crashed. If a kernel is the cause, `ocl-setup run "
                            "--sanitize` names it, with its line");
    ok = (!run->record || run_layer_judge(run, *status, events, e)) &&
         (!run->venv || guard_was_kept(path_join(run->scratch, GUARD_FOLDER), e));
    *status = ok || *status ? *status : ERR_CHECK;
    return ok;
}

void run_finish(const struct app *app, const struct run *run)
{
    struct err e = {0};
    if (!registration_end(&e))
        say_warning(app->events, "%s", e.message);
    fs_drop_scratch(run->scratch);
}
