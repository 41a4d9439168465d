#include "plan/uninstall.h"

#include "base/path.h"
#include "plan/dependents.h"
#include "plan/holders.h"
#include "plan/refresh.h"
#include "plan/system.h"
#include "plan/variables.h"

#include <string.h>

/* What an uninstall removes from one root. */
struct removal {
    const struct root *root; /* before the uninstall */
    struct installed_list trees;
    struct strings held; /* ids whose wiring stays for another job, or for the machine */
    bool rewired, system, repairs, environments, leftovers;
};
LIST_TYPE(removal_list, const struct removal);

/* A tree's runtime and version. If its receipt cannot be read, they come from its id: the runtime
 * is the longest known name with which the id starts. */
static struct release identity(const struct catalog *catalog, const struct installed *tree)
{
    if (!tree->problem.kind)
        return tree->receipt.release;
    struct release release = {"", .version = ""};
    for (const char *dash = tree->id; (dash = strchr(dash, '-')); dash++) {
        const char *name = str_slice(tree->id, (size_t)(dash - tree->id));
        if (catalog_runtime(catalog, name))
            release = (struct release){name, .version = dash + 1};
    }
    return release;
}

static bool fits(const struct request *request, const char *runtime, const char *version)
{
    return str_equal(request->runtime->name, runtime) &&
           (!request->version || version_extends(version, request->version));
}

/* Whether this request also removes the add-on's companion. It does if it removes the wired version
 * of the add-on; or, if none is wired, every installed version. */
static bool takes_companion(const struct removal_goal *goal, const struct request *request,
                            const struct root *root)
{
    const struct wired *owner = wiring_find(&root->wiring, request->runtime->name);
    if (!request->version || owner)
        return !owner || fits(request, owner->runtime, owner->version);
    bool any = false;
    LIST_EACH (const struct installed, tree, &root->installed) {
        struct release release = identity(goal->catalog, tree);
        if (str_equal(release.runtime, request->runtime->name) &&
            !(any = fits(request, release.runtime, release.version)))
            return false;
    }
    return any;
}

static bool is_named(const struct removal_goal *goal, const struct root *root, const char *runtime,
                     const char *version)
{
    LIST_EACH (const struct request, request, &goal->runtimes)
        if (fits(request, runtime, version) || (str_equal(request->runtime->companion, runtime) &&
                                                takes_companion(goal, request, root)))
            return true;
    const struct wired *entry = wiring_find(&root->wiring, runtime);
    bool is_addon = entry && entry->traits && entry->traits->addon;
    const struct wired *bringer =
        entry && !is_addon && entry->brought_by && str_equal(entry->version, version)
            ? wiring_find(&root->wiring, entry->brought_by)
            : NULL;
    LIST_EACH (const struct request, request, &goal->runtimes)
        if (bringer && fits(request, bringer->runtime, bringer->version))
            return true;
    return goal->all;
}

/* Drops the named entries from `wiring`. An entry that others still hold stays, and only loses this
 * job as a holder. True if anything changed. */
static bool drop_named(const struct machine *machine, const struct removal_goal *goal,
                       struct removal *removal, struct wiring *wiring, bool is_system)
{
    const struct wired_list entries = wiring_entries(wiring);
    size_t drivers = wiring->drivers.count;
    bool changed = false;
    for (size_t i = 0; i < entries.count; i++) {
        const struct wired *entry = entries.items[i];
        if ((is_system && !str_equal(entry->root, removal->root->path)) ||
            !is_named(goal, removal->root, entry->runtime, entry->version))
            continue;
        struct wired *left = MEM_COPY(entry);
        left->holders = holders_leave(machine, entry);
        if (str_listed(&removal->held, wired_id(entry)) ||
            (machine->job && holders_include_a_job(&left->holders)) ||
            (goal->keep_preinstalled && holders_include_the_machine(entry))) {
            str_list_once(&removal->held, wired_id(entry));
            (i < drivers ? wiring_put : wiring_put_addon)(wiring, left);
            changed |= str_listed(&entry->holders, machine->job);
        } else {
            wiring_drop(wiring, entry->runtime);
            changed = true;
        }
    }
    return changed;
}

static bool replays_on(const struct wiring *wiring, const struct installed *tree)
{
    LIST_EACH (const struct wired, driver, &wiring->drivers)
        if (driver->simulator && path_within(driver->simulator, tree->receipt.tree))
            return true;
    return false;
}

static bool choose_trees(const struct state *state, const struct removal_goal *goal,
                         struct removal *removal, struct removal_outcome *out, struct err *e)
{
    const struct root *root = removal->root;
    LIST_EACH (const struct installed, tree, &root->installed) {
        struct release release = identity(goal->catalog, tree);
        const struct wired *wired = wiring_find(&root->wiring, release.runtime);
        /* Another job shares this root, and may use any unwired tree in it through `run`. So keep
         * those. */
        bool spared = removal->held.count && !(wired && str_equal(wired_id(wired), tree->id));
        if (!is_named(goal, root, release.runtime, release.version) ||
            str_listed(&removal->held, tree->id) || spared)
            continue;
        if (tree->problem.kind == ERR_USAGE) /* a later version's format */
            return err_store(e, tree->problem);
        if (replays_on(&state_root(state, root->path)->wiring, tree) ||
            replays_on(&state->system, tree))
            list_add(&out->simulators, tree->id);
        else if (str_listed(&state->busy_trees, tree->receipt.tree))
            list_add(&out->leased, tree->id);
        else if (tree->is_ours)
            list_add(&removal->trees, tree);
    }
    return true;
}

/* For when the machine's record is torn: whether any system wiring may belong to this root. */
static bool has_traces(const struct state *state, const struct root *root)
{
    LIST_EACH (const struct wired, trace, &state->system_traces.drivers)
        if (path_within(trace->library, root->path))
            return true;
    return str_equal(root->path, state->machine.system_root) ||
           (root->torn && state->machine.privilege == PRIVILEGE_ROOT);
}

static bool decide(struct state *after, const struct removal_goal *goal, struct removal *removal,
                   struct removal_outcome *out, struct err *e)
{
    const struct machine *machine = &after->machine;
    const struct root *root = removal->root;
    struct wiring wiring = root->wiring;
    removal->system = drop_named(machine, goal, removal, &after->system, true);
    /* A kill during the first write of the machine's record left only a piece of it. */
    removal->system |= goal->all && machine->record_has_leftovers && root->installed.count &&
                       str_equal(root->path, machine->system_root);
    removal->system |= after->system_torn && has_traces(after, root);
    removal->rewired = drop_named(machine, goal, removal, &wiring, false) || root->torn;
    state_set_wiring(after, root->path, &wiring);
    if (!choose_trees(after, goal, removal, out, e))
        return false;
    list_extend(&out->kept, &removal->held);
    bool everything = goal->all && !removal->held.count;
    removal->repairs = everything && root->has_repairs;
    /* Keep the Python environments while a tree is busy: the running command may be using one. */
    removal->environments = everything && root->has_environments && !after->busy_trees.count;
    removal->leftovers =
        goal->all && (root->has_leftovers || (root->dependents.count && !root->installed.count));
    return true;
}

static bool has_work(const struct removal *removal)
{
    return removal->rewired || removal->system || removal->trees.count || removal->repairs ||
           removal->environments || removal->leftovers;
}

/* Whether an .icd file of ours names a driver that is losing its tree or its wiring. */
static bool goes(const struct state *after, const struct removal_list *removals,
                 const struct icd *icd, bool with_wiring)
{
    if (!str_glob(icd_file_name("*"), path_name(icd->path)))
        return false;
    LIST_EACH (const struct removal, removal, removals) {
        LIST_EACH (const struct installed, tree, &removal->trees)
            if (path_within(icd->library, tree->receipt.tree))
                return true;
        struct strings before = wired_libraries(&removal->root->wiring.drivers);
        struct strings left =
            wired_libraries(&state_root(after, removal->root->path)->wiring.drivers);
        if (with_wiring && str_listed(&before, icd->library) && !str_listed(&left, icd->library))
            return true;
    }
    return false;
}

static const struct removal *removal_in(const struct removal_list *removals,
                                        const struct root *root)
{
    LIST_EACH (const struct removal, removal, removals)
        if (str_equal(removal->root->path, root->path))
            return removal;
    return NULL;
}

/* Even a root from which nothing is removed may have .icd files that name a removed driver. A
 * default root is then refreshed. Any other was set up with variables that we do not know, so we
 * only delete those files. */
static void plan_root(const struct state *after, const struct removal_list *removals,
                      const struct root *root, struct plan *plan)
{
    struct change_list merged = {0}, stale = {0};
    /* Two roots may both have wired one driver that someone else installed. */
    struct strings own_libraries = wired_libraries(&root->wiring.drivers);
    LIST_EACH (const struct icd, icd, &root->merged)
        if (!str_listed(&own_libraries, icd->library) && goes(after, removals, icd, true))
            change_add(&merged, CHANGE_REMOVE, icd->path, NULL);
    LIST_EACH (const struct icd, icd, &root->replayed)
        if (goes(after, removals, icd, false))
            change_add(&stale, CHANGE_REMOVE, icd->path, NULL);
    bool own = removal_in(removals, root),
         reachable = root->writable || (root->by_default && plan_can_write(&after->machine, root));
    if (own || (merged.count && reachable && root->by_default && !root->problem.kind)) {
        struct view view = view_of(after, root);
        plan_refresh(after, &view, plan);
    } else {
        list_extend(&stale, &merged);
    }
    if (!stale.count || !reachable)
        return;
    plan_claim(plan, (struct claim){CLAIM_FOLDER, root->path, .mode = LOCK_MODE_EXCLUSIVE});
    struct step *step = plan_step(plan, STEP_WIRE);
    step->store = plan_store(&after->machine, root);
    step->changes = stale;
}

static struct step *root_step(struct plan *plan, enum step_kind kind, struct store store)
{
    struct step *step = plan_step(plan, kind);
    step->store = store;
    return step;
}

static void remove_own(struct plan *plan, struct store store, enum change_kind kind,
                       const char *path)
{
    change_add(&root_step(plan, STEP_WIRE, store)->changes, kind, path, NULL)->record = true;
}

static void plan_contents(const struct state *state, const struct removal *removal,
                          struct plan *plan)
{
    const struct machine *machine = &state->machine;
    const struct root *root = removal->root;
    struct store store = plan_store(machine, root);
    if (!plan_can_write(machine, root) ||
        (removal->system && machine->privilege == PRIVILEGE_NONE)) {
        err_set(&plan->refusal, ERR_DISK, "removing what is installed in %s needs privilege",
                target_path(machine->target, root->path));
        err_fix(&plan->refusal, "run the same command %s", machine->target->privilege_advice);
    }
    if (removal->repairs) {
        struct step *step = root_step(plan, STEP_UNDO_REPAIRS, store);
        step->may_sudo = machine->privilege == PRIVILEGE_SUDO;
        step->changes = root->repair_reversal;
    }
    if (removal->repairs && root->has_lost_repairs)
        list_add(&plan->warnings,
                 str_format(
                     "%s was empty or cut short, so the repairs that it listed stay. If "
                     "a repair replaced an .icd file, the original is beside it, as *" REPAIR_ASIDE,
                     target_path(machine->target, repairs_path(root->path))));
    if (root->has_record && removal->trees.count == root->installed.count)
        remove_own(plan, store, CHANGE_REMOVE, path_join(root->path, RECORD_FOLDER));
    if (removal->environments) {
        const char *folder = path_join(root->path, ENVIRONMENTS_FOLDER);
        plan_claim(plan, (struct claim){CLAIM_FOLDER, folder, .mode = LOCK_MODE_EXCLUSIVE});
        remove_own(plan, store, CHANGE_REMOVE, folder);
    }
    LIST_EACH (const struct installed, tree, &removal->trees) {
        plan_claim(plan,
                   (struct claim){CLAIM_TREE, tree->receipt.tree, .mode = LOCK_MODE_EXCLUSIVE});
        /* STEP_REMOVE_TREE finds a diverted tree through its receipt, which cannot be read here. */
        if (tree->problem.kind && tree->receipt.diverted) {
            remove_own(plan, store, CHANGE_REMOVE, tree->receipt.tree);
            remove_own(plan, store, CHANGE_REMOVE_IF_EMPTY, path_parent(tree->receipt.tree));
        }
        root_step(plan, STEP_REMOVE_TREE, store)->path = tree->id;
    }
    if (root->dependents.count && removal->trees.count == root->installed.count)
        remove_own(plan, store, CHANGE_REMOVE, path_join(root->path, DEPENDENTS_FOLDER));
    root_step(plan, STEP_SWEEP, store);
    if (!state->named_root)
        remove_own(plan, store, CHANGE_REMOVE_IF_EMPTY, root->path);
}

/* Later steps must not be left asking for a platform that is gone. A job cannot unset a variable,
 * so with no runtime left the selectors are emptied. */
static void plan_selectors(const struct state *after, struct plan *plan)
{
    struct view view = view_in_use(after);
    const struct wired *main_driver = view_main(&view);
    if (machine_variable(&after->machine, SELECTOR_RECORD))
        variables_select(&after->machine, &plan_step(plan, STEP_EXPORT)->variables,
                         main_driver && main_driver->platform ? wired_selected(main_driver)
                                                              : (struct selected){.platform = ""},
                         false);
}

/* Only for a removal of everything, since a torn record no longer says what should stay. */
static void accept_torn_records(struct state *state, struct plan *plan)
{
    struct strings paths = state_searched(state);
    state_accept_torn(state, NULL, &plan->warnings);
    LIST_EACH (const char, path, &paths)
        state_accept_torn(state, path, &plan->warnings);
}

bool plan_uninstall(const struct state *state, const struct removal_goal *goal, struct plan *plan,
                    struct removal_outcome *out, struct err *e)
{
    struct state after = *state;
    struct removal_list removals = {0};
    bool system = false;
    *out = (struct removal_outcome){0};
    if (goal->all && !goal->keep_preinstalled)
        accept_torn_records(&after, plan);
    if (!state_is_readable(&after, e))
        return false;
    for (size_t i = state->roots.count; i--;) {
        struct removal removal = {.root = state->roots.items[i]};
        struct removal_goal here = *goal;
        here.runtimes = dependents_add(goal->catalog, &goal->runtimes, &removal.root->wiring);
        if (removal.root->searched && !decide(&after, &here, &removal, out, e))
            return false;
        if (has_work(&removal))
            list_add(&removals, MEM_COPY(&removal));
        system |= removal.system;
    }
    list_extend(&out->kept, &out->leased);
    list_extend(&out->kept, &out->simulators);
    if (state->registered.drivers.count)
        plan_step(plan, STEP_END_DEAD_RUNS);
    /* Nothing may name a tree by the time that it is removed. */
    if (system)
        plan_system(state, &after.system, plan);
    LIST_EACH (const struct root, root, &after.roots)
        plan_root(&after, &removals, root, plan);
    LIST_EACH (const struct removal, removal, &removals)
        plan_contents(state, removal, plan);
    if (removals.count)
        plan_selectors(&after, plan);
    return true;
}
