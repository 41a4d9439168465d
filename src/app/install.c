#include "app/install.h"

#include "app/early.h"
#include "app/install_layer.h"
#include "app/kernel_cache.h"
#include "base/path.h"
#include "catalog/partners.h"
#include "like/named.h"
#include "os/sys.h"
#include "resolve/companion.h"
#include "resolve/environment.h"
#include "resolve/fallback.h"
#include "resolve/faults.h"
#include "resolve/location.h"

struct installer {
    const struct app *app;
    const struct wire_request *request;
    const struct install_request *downloads; /* NULL for `wire` */
    struct request_list runtimes, addons;
    const struct runtime *needy; /* the add-on that needs a runtime, or NULL */
    const char *brought_by;      /* that add-on's name, if the runtime is installed only for it */
    struct layer_request layer;
    const struct request *late_kit; /* the build kit, while `early` downloads it */
    struct early *early;
    struct environment environment;
    struct found_runtime_list found; /* the runtimes in the environment that may be used */
    struct resolver resolver;
    struct wiring_goal goal;
    struct tree_list named; /* every runtime but the last, which may be `auto` and fall back */
    struct install_result *result;
};

struct tree_list install_trees(const struct install_result *result)
{
    struct tree_list trees = {0};
    list_extend(&trees, &result->runtimes);
    list_extend(&trees, &result->addons);
    return trees;
}

static bool add_tree(struct installer *installer, const struct request *request,
                     struct tree_list *trees, bool *unavailable, struct err *e)
{
    struct install_result *result = installer->result;
    struct tree *tree = MEM_NEW(struct tree);
    const struct found_runtime *found = NULL;
    LIST_EACH (const struct found_runtime, each, &installer->found)
        if (!found && each->runtime == request->runtime)
            found = each;
    bool resolved = found ? resolve_found(found, result->place.store.root, tree, e)
                          : resolve_release(&installer->resolver, request, tree, unavailable, e);
    if (!resolved ||
        !acquire_tree(&result->applied, &installer->resolver, &result->place, request, tree, e) ||
        !install_layer_add(&installer->layer, &installer->resolver, result, tree,
                           &installer->goal.keeps_record, e))
        return false;
    list_add(trees, tree);
    return true;
}

/* Marks the tree as installed only for the add-on `bringer`, so that it is uninstalled with that
 * add-on. A tree that the user had before, or has ever named, is not marked. */
static void note_bringer(const struct installer *installer, const char *bringer, struct tree *tree)
{
    const struct wired *before = view_find(&installer->result->applied.state, tree->runtime->name);
    if (before ? before->brought_by != NULL : tree->source == TREE_OFFERED)
        tree->brought_by = bringer;
}

static void add_companion(struct installer *installer, const struct tree *addon)
{
    const struct request companion =
        companion_request(&installer->app->catalog, &addon->receipt.release, &installer->addons);
    struct err e = {0};
    if (companion.runtime && !installer->downloads->locked &&
        !add_tree(installer, &companion, &installer->result->addons, &(bool){false}, &e))
        say_warning(installer->app->events, "%s", companion_warning(&companion, &e));
}

static bool add_addon(struct installer *installer, const struct request *request, struct err *e)
{
    struct install_result *result = installer->result;
    bool is_kit = str_equal(request->runtime->name, BUILD_KIT);
    if (add_tree(installer, request, &result->addons, &(bool){false}, e)) {
        struct tree *tree = result->addons.items[result->addons.count - 1];
        note_bringer(installer, request->brought_by, tree);
        if (is_kit)
            result->kit = kit_installed(&tree->receipt);
        add_companion(installer, tree);
        return true;
    }
    if (!is_kit || e->kind != ERR_DOWNLOAD)
        return false;
    /* A source that lacks the kit is enough if the machine has headers of its own. */
    if (!request->version && (result->kit = kit_of_the_machine()).root) {
        say_warning(installer->app->events, "%s; using this machine's own headers", e->message);
        return true;
    }
    return err_fix(
        e, "%s. If you compile nothing, drop --build-kit (in the action, set build-kit: false)",
        e->fix ? e->fix : "try again");
}

/* Not every runtime brings an ICD loader, but the build kit does. */
static void add_kit_for_its_loader(struct installer *installer)
{
    const struct request kit = {.runtime = catalog_runtime(&installer->app->catalog, BUILD_KIT)};
    struct tree_list trees = install_trees(installer->result);
    struct err e = {0};
    LIST_EACH (const struct tree, tree, &trees)
        if (receipt_loader(&tree->receipt))
            return;
    if (installer->goal.needs_loader && sys_target()->build_kit_has_loader &&
        !installer->goal.hook && installer->downloads && kit.runtime &&
        !add_addon(installer, &kit, &e))
        say_detail(installer->app->events, "%s", e.message);
}

static bool wire_trees(struct installer *installer, struct err *e)
{
    struct install_result *result = installer->result;
    installer->goal.runtimes = result->runtimes;
    installer->goal.addons = result->addons;
    result->applied.check = (struct check){0};
    struct strings replaced = tree_names(&result->runtimes);
    /* Runtimes that were wired before stay visible. */
    if (!faults_vet_wiring(&result->applied.state, &replaced, e))
        return false;
    if (acquire_wiring(&result->applied, &installer->goal, &result->outcome, e))
        return true;
    result->outcome.variables = result->outcome.dropped = (struct strings){0};
    result->outcome.needs_env = false;
    return false;
}

/* The runtime is tried while the kit may still be on its way. */
static bool try_and_add_kit(struct installer *installer, struct err *e)
{
    struct transaction *transaction = &installer->result->applied;
    struct plan trial = {0};
    installer->goal.runtimes = installer->result->runtimes;
    plan_trial_alone(&transaction->state, &installer->goal, &trial);
    if (!transaction_apply(transaction, &trial, e))
        return false;
    installer->goal.is_tried = trial.steps.count;
    early_finish(installer->early, installer->resolver.fetcher);
    installer->early = NULL;
    return add_addon(installer, installer->late_kit, e);
}

static bool attempt(void *context, const struct request *request, bool *try_another, struct err *e)
{
    struct installer *installer = context;
    struct tree_list runtimes = {0};
    list_extend(&runtimes, &installer->named);
    if (!add_tree(installer, request, &runtimes, try_another, e))
        return false;
    struct tree *tree = runtimes.items[runtimes.count - 1];
    note_bringer(installer, installer->brought_by, tree);
    partners_warn(installer->needy, &tree->receipt.release, installer->app->events);
    installer->result->runtimes = runtimes;
    installer->result->applied.trial = (struct check){0};
    installer->goal.is_tried = false;
    bool ok = !installer->early || try_and_add_kit(installer, e);
    if (ok)
        add_kit_for_its_loader(installer);
    ok = ok && wire_trees(installer, e);
    *try_another =
        !ok && e->kind == ERR_CHECK && check_blames_runtime(&installer->result->applied.check);
    return ok;
}

static bool install_runtimes(struct installer *installer, struct err *e)
{
    const struct request_list *requests = &installer->runtimes;
    if (!requests->count)
        return wire_trees(installer, e);
    const struct request *last = requests->items[requests->count - 1];
    if (!last->runtime && installer->found.count) {
        if (attempt(installer, &(struct request){.runtime = installer->found.items[0]->runtime},
                    &(bool){false}, e))
            return true;
        if (!installer->downloads || e->kind != ERR_CHECK ||
            !check_blames_runtime(&installer->result->applied.check))
            return false;
        say_warning(installer->app->events, "%s\nInstalling a runtime instead.", e->message);
        installer->found = (struct found_runtime_list){0};
    }
    for (size_t i = 0; i + 1 < requests->count; i++)
        if (!add_tree(installer, requests->items[i], &installer->named, &(bool){false}, e))
            return false;
    return resolve_with_fallback(&installer->resolver, last, attempt, installer, e);
}

static bool install_all(struct installer *installer, struct err *e)
{
    struct install_result *result = installer->result;
    installer->named = result->runtimes = result->addons = (struct tree_list){0};
    result->simulator = NULL;
    if (!acquire_root(installer->app, &result->applied, &result->place, true, e))
        return false;
    installer->addons = companion_match(&installer->resolver, &installer->addons);
    LIST_EACH (const struct request, addon, &installer->addons) {
        if (str_equal(addon->runtime->name, BUILD_KIT) && installer->addons.count == 1 &&
            installer->runtimes.count && !installer->request->dry_run)
            installer->early =
                early_start(installer->app, &installer->resolver, installer->late_kit = addon,
                            installer->runtimes.items[0]);
        if (!installer->early && !add_addon(installer, addon, e))
            return false;
    }
    bool ok = install_runtimes(installer, e);
    if (installer->early)
        early_finish(installer->early, NULL);
    installer->early = NULL;
    return ok;
}

/* With no runtime named, or only `--build-kit`, the runtime is `auto`. */
static bool sort_requests(struct installer *installer, struct err *e)
{
    const struct install_request *downloads = installer->downloads;
    struct strings names = {0};
    LIST_EACH (const struct request, request, &installer->request->runtimes) {
        const char *name = request->runtime ? request->runtime->name : "auto";
        if (str_listed(&names, name)) {
            err_set(e, ERR_USAGE, "%s is named twice, and only one version can be wired", name);
            return err_fix(e, "use `ocl-setup run RUNTIME@VERSION -- COMMAND` for each version");
        }
        list_add(&names, name);
        list_add(request->runtime && request->runtime->addon ? &installer->addons
                                                             : &installer->runtimes,
                 request);
    }
    if (str_listed(&names, "auto") && installer->runtimes.count > 1)
        return err_set(e, ERR_USAGE, "auto cannot be combined with a named runtime");
    if (!names.count)
        list_add(&installer->runtimes, MEM_NEW(struct request));
    if (!installer->runtimes.count && downloads && downloads->sources.urls.count)
        return err_set(e, ERR_USAGE, "--url gives the archives of a runtime, and none is named");
    if (!downloads || !downloads->build_kit || str_listed(&names, BUILD_KIT))
        return true;
    struct request *kit = MEM_NEW(struct request);
    list_add(&installer->addons, kit);
    return catalog_request(&installer->app->catalog, BUILD_KIT, kit, e);
}

/* Chooses a runtime for an add-on that needs one, if the user named none. It keeps the runtime in
 * use if that is a partner of the add-on, and keeps its version too if that is tested. Otherwise
 * the runtime is `auto`. */
static bool add_partner(struct installer *installer, struct err *e)
{
    const struct runtime *addon = installer->needy = partners_addon(&installer->addons);
    installer->layer.has_compiler = partners_compiler(&installer->addons);
    if (!addon || installer->runtimes.count)
        return partners_allow(&installer->request->runtimes, e);
    const struct state state = app_begin(installer->app, (struct state_query){0}, false).state;
    const struct view view = view_in_use(&state);
    const struct wired *in_use = view_main(&view);
    const struct partner *partner = in_use ? partners_find(addon, in_use->runtime) : NULL;
    struct request request = {0};
    if (partner && (request.runtime = catalog_runtime(&installer->app->catalog, in_use->runtime)) &&
        partners_tested(partner, in_use->version))
        request.version = in_use->version;
    if (request.version && !catalog_candidates(&request, sys_target()).count)
        request.version = NULL;
    list_add(&installer->runtimes, MEM_COPY(&request));
    installer->brought_by = addon->name;
    if (in_use && !installer->request->like)
        installer->layer.profile = in_use->like;
    installer->layer.rules.sanitize |= in_use && in_use->sanitizes;
    return true;
}

/* Finds the requested runtimes in the environment of --python or --prefix. For `auto`, finds any
 * runtime. */
static void find_runtimes(struct installer *installer)
{
    if (installer->downloads && installer->downloads->sources.urls.count)
        return;
    LIST_EACH (const struct request, request, &installer->runtimes) {
        LIST_EACH (const struct runtime, runtime, &installer->app->catalog.runtimes) {
            if (runtime->locked || (request->runtime && request->runtime != runtime))
                continue;
            const struct found_runtime *found = environment_find(&installer->environment, runtime);
            if (found && (!request->version ||
                          (found->version && version_extends(found->version, request->version))))
                list_add(&installer->found, found);
        }
    }
}

static bool found_too_few(const struct installer *installer, struct err *e)
{
    const struct environment *environment = &installer->environment;
    struct strings wanted = {0};
    LIST_EACH (const struct request, request, &installer->request->runtimes)
        if (request->runtime)
            list_add(&wanted, request->version
                                  ? str_format("%s@%s", request->runtime->name, request->version)
                                  : request->runtime->name);
    err_set(e, ERR_CHECK, "there is no %s in %s",
            wanted.count ? str_join(&wanted, " or ") : "OpenCL runtime",
            sys_native_path(str_join(&environment->prefixes, " or ")));
    const char *package = NULL;
    LIST_EACH (const struct runtime, runtime, &installer->app->catalog.known)
        if (environment->python && !package)
            package = runtime->pip_package;
    return err_fix(e, "run `ocl-setup install` with the same options, which gets one%s",
                   package ? str_format("; or `pip install %s` first", package) : "");
}

/* Reads the state, and settles where the install goes and what its wiring is to be. */
static bool set_goal(struct installer *installer, struct err *e)
{
    const struct app *app = installer->app;
    const struct wire_request *request = installer->request;
    struct install_result *result = installer->result;
    struct transaction *transaction = &result->applied;
    *transaction =
        app_begin(app,
                  (struct state_query){.prefixes = installer->environment.prefixes,
                                       .level_zero_loader = request->check.level_zero_loader},
                  request->dry_run);
    transaction->fetcher = installer->resolver.fetcher;

    struct state *state = &transaction->state;
    const char *foreign =
        installer->found.count ? path_parent(installer->found.items[0]->library) : NULL;
    if (!resolve_place(state, request->scope, foreign, app->events, &result->place, e))
        return false;
    if (installer->environment.prefixes.count)
        state_learn_privilege(state);
    if (request->only && state->machine.target->registration == REGISTER_REGISTRY)
        say_warning(app->events, "--only cannot hide the drivers in the registry");
    transaction->checker = app_checker(app, state, &request->check);
    transaction->checker.request.sycl |= installer->layer.has_compiler;
    transaction->checker.request.addons = installer->addons;
    installer->goal = (struct wiring_goal){
        result->place,
        .only = request->only,
        .needs_loader =
            !(result->place.system ? state->machine.system_loader : state->machine.job_loader),
        .check = !request->no_check,
        .has_requirements = request->check.require.count,
        .export = !request->no_export,
    };
    installer->resolver.needs_loader = installer->goal.needs_loader;
    installer->resolver.verify = installer->downloads && installer->downloads->verify;
    list_add(&installer->resolver.roots, result->place.store.root);
    return environment_adapt(&installer->environment, &state->machine, &installer->goal, e);
}

static bool run_installer(struct installer *installer, const struct sources *sources, struct err *e)
{
    const struct app *app = installer->app;
    const struct wire_request *request = installer->request;
    struct install_result *result = installer->result;
    *result = (struct install_result){0};
    installer->layer.rules = request->rules;
    if ((request->like && !named_profile(request->like, &installer->layer.profile, e)) ||
        !app_cache_goal(request->kernel_cache, &installer->layer.cache, e) ||
        !sort_requests(installer, e) || !add_partner(installer, e) ||
        !environment_open(&app->catalog, request->check.python, request->prefix,
                          request->check.timeout, &installer->environment, e))
        return false;
    if (installer->layer.profile && !installer->runtimes.count)
        return err_set(e, ERR_USAGE, "--like needs a runtime, and none is named");
    if (rules_as_options(&request->rules).count && !installer->runtimes.count)
        return err_set(e, ERR_USAGE, "%s needs a runtime, and none is named",
                       str_before(rules_as_options(&request->rules).items[0], "="));
    result->python = installer->environment.python;
    find_runtimes(installer);
    if (!installer->downloads &&
        (installer->found.count < installer->runtimes.count || installer->addons.count))
        return found_too_few(installer, e);
    if (!app_resolver(app, sources, sys_target(), &installer->resolver, e) ||
        !set_goal(installer, e))
        return false;
    /* Try again if an uninstall removed one of our trees while we waited for a lock. */
    bool ok = false;
    do
        ok = install_all(installer, e);
    while (!ok && result->applied.outdated);
    transaction_unlock(&result->applied);
    fetcher_release(installer->resolver.fetcher);
    return ok;
}

bool app_install(const struct app *app, const struct install_request *request,
                 struct install_result *out, struct err *e)
{
    return run_installer(&(struct installer){app, &request->wire, request, .result = out},
                         &request->sources, e);
}

bool app_wire(const struct app *app, const struct wire_request *request, struct install_result *out,
              struct err *e)
{
    return run_installer(&(struct installer){app, request, .result = out},
                         &(struct sources){.offline = true}, e);
}
