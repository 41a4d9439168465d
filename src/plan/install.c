#include "plan/install.h"

#include "base/path.h"
#include "plan/dropped.h"
#include "plan/holders.h"
#include "plan/hook.h"
#include "plan/layer.h"
#include "plan/leaks.h"
#include "plan/refresh.h"
#include "plan/system.h"
#include "plan/variables.h"

struct wired *plan_entry(const struct tree *tree, bool system)
{
    const struct receipt *receipt = &tree->receipt;
    struct wired entry = {
        .runtime = receipt->release.runtime,
        .version = receipt->release.version,
        .root = receipt->root,
        .library = receipt_library(receipt),
        .loader = receipt_loader(receipt),
        .system = system,
        .platform = tree->runtime->platform,
        .platform_version = tree->runtime->platform_version,
        .search_folders = receipt->release.search_folders,
        .variables = tree->runtime->variables,
        .advised_variables = tree->runtime->advised_variables,
        .programs = tree_programs(tree),
        .brought_by = tree->brought_by,
        .like = tree->layer ? tree->layer->profile : NULL,
        .layer = tree->layer ? tree->layer->library : NULL,
        .sanitizes = tree->layer && tree->layer->sanitizes,
        .simulator = tree->layer ? tree->layer->simulator_driver : NULL,
        .traits = tree->runtime,
        .real = tree->real_library ? tree->real_library : receipt_library(receipt),
    };
    return MEM_COPY(&entry);
}

/* Of the add-ons, only Level Zero is wired for the whole machine. */
static void put_tree(const struct machine *machine, const struct tree *tree, bool system_scope,
                     struct wiring *root, struct wiring *system)
{
    const struct runtime *runtime = tree->runtime;
    void (*put)(struct wiring *, const struct wired *) =
        runtime->addon ? wiring_put_addon : wiring_put;
    struct wired *entry =
        plan_entry(tree, system_scope && (!runtime->addon || str_equal(runtime->name, LEVEL_ZERO)));
    entry->holders =
        holders_join(machine, wiring_find(entry->system ? system : root, runtime->name));
    if (entry->system)
        put(system, MEM_COPY(entry));
    entry->kernel_cache = tree->layer && tree->layer->cache ? tree->layer->cache->folder : NULL;
    put(root, entry);
}

static void put_runtimes(const struct machine *machine, const struct wiring_goal *goal,
                         struct wiring *root, struct wiring *system)
{
    struct strings names = tree_names(&goal->runtimes);
    LIST_EACH (const struct tree, tree, &goal->runtimes)
        put_tree(machine, tree, goal->place.system, root, system);
    wiring_prefer(root, &names);
    if (goal->place.system)
        wiring_prefer(system, &names);
    bool machine_wide = goal->place.system && machine->target->machine_wide_libraries;
    root->only = goal->only;
    root->loader = goal->needs_loader && !machine_wide;
    if (machine_wide)
        system->loader = goal->needs_loader;
}

static struct level_zero name_level_zero(const struct machine *machine, const char *path,
                                         struct wiring *root)
{
    struct level_zero names = machine->level_zero;
    const struct wired *ours = wiring_level_zero(root);
    /* If the loader was found through one of our links, use the real loader that we recorded
     * earlier. */
    if (names.loader && path_within(names.loader, path))
        names.loader = root->level_zero_loader;
    if (ours)
        names.loader = ours->library;
    root->level_zero_loader = names.loader;
    root->level_zero_name = names.loader ? names.name : NULL;
    return names;
}

/* Job roots take precedence over system wiring, so a system install must override their wiring to
 * take effect. This updates the job roots that this user can write, and returns their paths. */
static struct strings yield_job_roots(struct state *after, const struct wiring_goal *goal)
{
    struct strings changed = {0}, names = tree_names(&goal->runtimes);
    const struct root_list roots = after->roots;
    LIST_EACH (const struct root, root, &roots) {
        if (!goal->place.system || !root->for_jobs || !root->writable ||
            !root->wiring.drivers.count || str_equal(root->path, goal->place.store.root))
            continue;
        struct wiring wiring = view_yield(root->wiring, &after->system, &names);
        state_set_wiring(after, root->path, &wiring);
        list_add(&changed, root->path);
    }
    return changed;
}

/* Unwires a companion whose version differs from that of its new add-on, unless this install names
 * that companion. */
static void drop_other_companions(const struct wiring_goal *goal, struct wiring *wiring)
{
    struct strings names = tree_names(&goal->addons);
    LIST_EACH (const struct tree, tree, &goal->addons) {
        const struct wired *companion = wiring_find(wiring, tree->runtime->companion);
        if (companion && !str_listed(&names, companion->runtime) &&
            !str_equal(companion->version, tree->receipt.release.version))
            wiring_drop(wiring, companion->runtime);
    }
}

static struct strings move_state(struct state *after, const struct wiring_goal *goal,
                                 struct wiring_outcome *out)
{
    const char *path = goal->place.store.root;
    const struct root *root = state_root(after, path);
    struct wiring wiring = root->wiring;
    LIST_EACH (const struct tree, tree, &goal->addons)
        put_tree(&after->machine, tree, goal->place.system, &wiring, &after->system);
    drop_other_companions(goal, &wiring);
    if (goal->runtimes.count)
        put_runtimes(&after->machine, goal, &wiring, &after->system);
    if (goal->runtimes.count && root->for_jobs) {
        wiring.older_system = wired_libraries(&after->system.drivers);
        wiring.knows_older_system = true;
    }
    wiring.environments = str_union(&wiring.environments, &goal->conda_prefixes);
    out->level_zero = name_level_zero(&after->machine, path, &wiring);
    state_set_wiring(after, path, &wiring);

    struct strings changed = yield_job_roots(after, goal);
    list_add(&changed, path);
    const struct root *in_use = view_in_use(after).root;
    if (goal->runtimes.count)
        refresh_remember_vendors(after, path);
    if (in_use && in_use->wiring.drivers.count)
        refresh_remember_vendors(after, in_use->path);
    return changed;
}

static bool find_loader(const struct state *after, const struct wiring_goal *goal,
                        struct wiring_outcome *out, struct err *e)
{
    const struct machine *machine = &after->machine;
    const struct wiring *root = &state_root(after, goal->place.store.root)->wiring;
    const struct wired *supplier =
        wiring_supplier(root->loader || !goal->place.system ? root : &after->system);
    const struct wired *kit = wiring_find(root, BUILD_KIT);
    const char *own = goal->place.system ? machine->system_loader : machine->job_loader;
    if (!supplier && !own && kit && kit->loader)
        supplier = kit;
    out->loader_supplied = supplier;
    out->loader = supplier ? supplier->loader : own;
    if (out->loader || !goal->needs_loader || !goal->runtimes.count || goal->hook)
        return true;
    err_set(e, ERR_CHECK, "this machine has no ICD loader, and these packages bring none");
    return err_fix(e, "%sinstall Debian's ocl-icd-libopencl1",
                   kit ? "" : "add --build-kit, which has one; or ");
}

/* Other jobs see a driver as soon as it is wired, and after a kill it would stay wired. So a new
 * driver is tried first in a scratch root, together with the drivers that will be visible beside
 * it. */
static void plan_trial(const struct state *state, const struct view *view,
                       const struct wiring_goal *goal, bool loader_supplied, struct plan *plan)
{
    const struct wiring *before =
        goal->place.system ? &state->system : &state_root(state, goal->place.store.root)->wiring;
    struct tree_list fresh = {0};
    LIST_EACH (struct tree, tree, &goal->runtimes) {
        const struct wired *earlier = wiring_find(before, tree->runtime->name);
        if (!tree->receipt.release.found &&
            (!earlier ||
             !str_equal(wired_exposed(earlier), wired_exposed(plan_entry(tree, false)))))
            list_add(&fresh, tree);
    }
    if (!goal->check || goal->is_tried || !fresh.count || machine_needs_registry(&state->machine))
        return;
    struct step *step = plan_step(plan, STEP_TRY);
    step->trees = fresh;
    step->wiring = view->wiring;
    step->wiring.loader = loader_supplied;
    step->wiring.level_zero_loader = step->wiring.level_zero_name = NULL;
}

static bool plan_roots(const struct state *after, const struct view *in_use,
                       const struct strings *changed, struct plan *plan, struct strings *variables,
                       struct err *e)
{
    LIST_EACH (const char, path, changed) {
        struct view view = view_of(after, state_root(after, path));
        if (view.root != in_use->root)
            plan_refresh(after, &view, plan);
    }
    if (!in_use->root || !str_listed(changed, in_use->root->path))
        return plan_refresh_in_use(after, plan, variables, e);
    *variables = plan_refresh(after, in_use, plan);
    return true;
}

static void plan_environment(const struct machine *machine, const struct view *view,
                             const struct wiring_goal *goal, const struct strings *variables,
                             struct plan *plan)
{
    struct repair_list repairs = {0};
    list_extend(&repairs, &goal->repairs);
    if (goal->hook)
        list_add(
            &repairs,
            MEM_COPY((&(struct repair){REPAIR_WRITE, goal->hook->path,
                                       hook_text(machine, goal->hook, &view->wiring, variables)})));
    plan_repairs(machine, &goal->place.store, &repairs, plan);
}

/* Whether programs get the wiring without this variable. */
static bool is_optional(const struct machine *machine, const struct wiring_goal *goal,
                        const struct wiring_outcome *outcome, const char *variable)
{
    struct strings usual = {0};
    variables_set_vendors(machine, &usual, SYSTEM_VENDORS);
    /* Loaders read the system's folder by default, but conda's loader does not. */
    if (str_listed(&usual, variable))
        return !machine_variable(machine, "OCL_ICD_VENDORS") &&
               !machine_variable(machine, "CONDA_PREFIX") && !machine->loader_by_variable;
    if (str_starts(variable, "OCL_ICD_FILENAMES="))
        return goal->place.system && machine->target->registration == REGISTER_REGISTRY;
    /* Aliases for a Level Zero loader that the machine already had are not worth making the user
     * run `env`. */
    return variables_is_selector(variable) || str_listed(&outcome->advised, variable) ||
           str_starts(variable, "ZEL_LIBRARY_PATH=") || str_starts(variable, LEAK_VARIABLE "=") ||
           (!outcome->loader_supplied && !goal->addons.count &&
            !str_equal(outcome->level_zero.rule, "option") &&
            str_ends(variable, "/" LEVEL_ZERO_FOLDER));
}

static bool lacks_variables(const struct machine *machine, const struct wiring_goal *goal,
                            const struct wiring_outcome *outcome)
{
    LIST_EACH (const char, variable, &outcome->variables) {
        const char *name = str_before(variable, "="), *now = machine_variable(machine, name);
        if (!is_optional(machine, goal, outcome, variable) &&
            !str_equal(variable, str_format("%s=%s", name, now ? now : "")))
            return true;
    }
    return false;
}

static void plan_check_and_export(const struct machine *machine, const struct wiring_goal *goal,
                                  struct plan *plan, struct wiring_outcome *out)
{
    bool hook_suffices = goal->hook && !goal->addons.count;
    out->exported_to = goal->export ? machine->ci : NULL;
    out->needs_env = !out->exported_to && !hook_suffices && lacks_variables(machine, goal, out);
    struct tree_list trees = {0};
    LIST_EACH (struct tree, tree, &goal->addons)
        if (str_equal(tree->runtime->name, LEVEL_ZERO))
            list_add(&trees, tree);
    list_extend(&trees, &goal->runtimes);
    if (goal->check && (trees.count || goal->has_requirements)) {
        struct step *check = plan_step(plan, STEP_CHECK);
        check->trees = trees;
        /* The check gets what later steps will get, and no more. */
        LIST_EACH (const char, variable, &out->variables)
            if (variables_is_selector(variable)
                    ? out->exported_to || !hook_suffices
                    : (out->exported_to || out->needs_env) && !hook_suffices)
                list_add(&check->variables, variable);
    }
    if (goal->export)
        plan_step(plan, STEP_EXPORT)->variables = out->variables;
}

static void plan_layers(const struct machine *machine, const struct wiring_goal *goal,
                        struct plan *plan)
{
    const struct layer *layer = NULL;
    LIST_EACH (const struct tree, tree, &goal->runtimes) {
        if (plan_layer(tree, goal->place.store, plan))
            layer = tree->layer;
        if (tree->simulator)
            list_add(&plan->needs, tree->simulator);
    }
    if (layer && layer->cache)
        plan_kernel_cache(layer->cache, plan);
    if (layer)
        plan_job_record(machine, layer, !goal->keeps_record,
                        path_within(layer->record, goal->place.store.root) ? goal->place.store
                                                                           : (struct store){0},
                        plan);
}

bool plan_wiring(const struct state *state, const struct wiring_goal *goal, struct plan *plan,
                 struct wiring_outcome *out, struct err *e)
{
    const char *path = goal->place.store.root;
    struct state after = *state;
    state_accept_torn(&after, path, &plan->warnings);
    if (goal->place.system)
        state_accept_torn(&after, NULL, &plan->warnings);
    const struct err *problem =
        after.system_problem.kind ? &after.system_problem : &state_root(&after, path)->problem;
    *out = (struct wiring_outcome){0};
    if (problem->kind)
        return err_store(e, *problem);
    struct strings changed = move_state(&after, goal, out);
    if (!holders_keep_theirs(state, &after, e) || !find_loader(&after, goal, out, e))
        return false;
    const struct view before = view_in_use(state), in_use = view_in_use(&after);
    out->dropped = dropped_between(&before, &in_use);
    bool own_variables = in_use.root && str_equal(in_use.root->path, path) && !in_use.mixed;
    LIST_EACH (const struct wired, driver, &in_use.wiring.drivers)
        list_extend(&out->advised, &driver->advised_variables);
    out->env_root = state->named_root || own_variables ? path : NULL;

    plan->all_or_nothing = true;
    list_extend(&plan->needs, &goal->runtimes);
    list_extend(&plan->needs, &goal->addons);
    plan_layers(&state->machine, goal, plan);
    plan_trial(state, &in_use, goal, out->loader_supplied, plan);
    if (goal->place.system)
        plan_system(state, &after.system, plan);
    if (!plan_roots(&after, &in_use, &changed, plan, &out->variables, e))
        return false;
    plan_environment(&state->machine, &in_use, goal, &out->variables, plan);
    plan_check_and_export(&state->machine, goal, plan, out);
    return true;
}

void plan_trial_alone(const struct state *state, const struct wiring_goal *goal, struct plan *plan)
{
    struct plan whole = {0};
    struct step_list start = {0};
    if (!plan_wiring(state, goal, &whole, &(struct wiring_outcome){0}, &(struct err){0}))
        return;
    LIST_EACH (const struct step, step, &whole.steps) {
        list_add(&start, step);
        if (step->kind == STEP_TRY) {
            plan->steps = start;
            return;
        }
    }
}
