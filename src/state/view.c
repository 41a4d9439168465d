#include "state/view.h"

#include "catalog/catalog.h"

#include <string.h>

const struct root *state_root(const struct state *state, const char *path)
{
    LIST_EACH (const struct root, root, &state->roots)
        if (str_equal(root->path, path))
            return root;
    return MEM_COPY(&(struct root){.path = path});
}

void state_set_wiring(struct state *state, const char *path, const struct wiring *wiring)
{
    struct root_list roots = {0};
    LIST_EACH (const struct root, root, &state->roots) {
        struct root *copy = MEM_COPY(root);
        if (str_equal(root->path, path))
            copy->wiring = *wiring;
        list_add(&roots, copy);
    }
    state->roots = roots;
}

struct strings state_searched(const struct state *state)
{
    struct strings paths = {0};
    LIST_EACH (const struct root, root, &state->roots)
        if (root->searched)
            list_add(&paths, root->path);
    return paths;
}

bool state_is_readable(const struct state *state, struct err *e)
{
    LIST_EACH (const struct root, root, &state->roots)
        if (root->searched && root->problem.kind)
            return err_store(e, root->problem);
    return !state->system_problem.kind || err_store(e, state->system_problem);
}

void state_accept_torn(struct state *state, const char *root, struct strings *warnings)
{
    if (!(root ? state_root(state, root)->torn : state->system_torn))
        return;
    struct root_list roots = {0};
    LIST_EACH (const struct root, each, &state->roots) {
        struct root *copy = MEM_COPY(each);
        if (str_equal(each->path, root))
            copy->problem = (struct err){0};
        list_add(&roots, copy);
    }
    state->roots = roots;
    if (!root)
        state->system_problem = (struct err){0};
    const char *path = root ? wiring_path(root) : state->machine.system_record;
    list_add(warnings,
             str_format("%s was empty or cut short, as after a power cut. Anything that was "
                        "listed only in that file is no longer wired",
                        target_path(state->machine.target, path)));
}

const char *machine_variable(const struct machine *machine, const char *name)
{
    size_t length = strlen(name);
    const char *wanted = target_fold(machine->target, name);
    LIST_EACH (const char, entry, &machine->env)
        if (strcspn(entry, "=") == length && entry[length] &&
            str_equal(target_fold(machine->target, str_slice(entry, length)), wanted))
            return entry[length + 1] ? entry + length + 1 : NULL;
    return NULL;
}

const struct icd_list *machine_vendors(const struct machine *machine, const char *place)
{
    LIST_EACH (const struct vendors, vendors, &machine->vendors)
        if (str_equal(vendors->place, place))
            return &vendors->icds;
    return MEM_NEW(struct icd_list);
}

bool machine_needs_registry(const struct machine *machine)
{
    return machine->target->elevation_hides_variables && machine->privilege == PRIVILEGE_ROOT;
}

struct wiring view_yield(struct wiring wiring, const struct wiring *system,
                         const struct strings *newest)
{
    struct strings newer = {0};
    LIST_EACH (const struct wired, driver, &system->drivers)
        if (str_listed(newest, driver->runtime) ||
            (wiring.knows_older_system && !str_listed(&wiring.older_system, wired_exposed(driver))))
            list_add(&newer, driver->runtime);
    if (!newer.count || !wiring.drivers.count)
        return wiring;
    struct strings order = {0};
    LIST_EACH (const char, name, &system->preferred)
        if (str_listed(&newer, name))
            list_add(&order, name);
    LIST_EACH (const char, name, &newer) {
        const struct wired *own = wiring_find(&wiring, name);
        /* Keep the entry if the newer system install went to this very root. */
        if (own && !(own->system && str_equal(own->root, wiring_find(system, name)->root)))
            wiring_drop(&wiring, name);
        str_list_once(&order, name);
    }
    wiring_prefer(&wiring, &order);
    wiring.only = false;
    wiring.older_system = wired_libraries(&system->drivers);
    wiring.knows_older_system = true;
    return wiring;
}

/* If another root has since taken over an entry's system wiring, returns that root's entry
 * instead. */
static const struct wired *current(const struct state *state, const struct wired *entry)
{
    const struct wired *twin = wiring_find(&state->system, entry->runtime);
    return entry->system && twin && !str_equal(twin->root, entry->root) ? twin : entry;
}

static void show(const struct state *state, struct wired_list *shown, const struct wired *entry)
{
    if (!wiring_find(&(struct wiring){.drivers = *shown}, entry->runtime))
        list_add(shown, current(state, entry));
}

/* The default roots that come after `root`, whose entries its view also shows. A root named by
 * --root gets none. But a default job root always gets them, since `env` hands out the same merged
 * folder with and without --root. */
static struct root_list roots_after(const struct state *state, const struct root *root)
{
    struct root_list later = {0};
    bool alone = !root->by_default || (str_equal(root->path, state->named_root) && !root->for_jobs);
    bool passed = false;
    LIST_EACH (const struct root, other, &state->roots) {
        if (passed && !alone && other->by_default)
            list_add(&later, other);
        passed |= str_equal(other->path, root->path);
    }
    return later;
}

static void show_root(const struct state *state, struct view *view, const struct wiring *other)
{
    struct wiring *wiring = &view->wiring;
    size_t before = wiring_entries(wiring).count;
    LIST_EACH (const struct wired, driver, &other->drivers)
        if (!wiring->only)
            show(state, &wiring->drivers, driver);
    LIST_EACH (const struct wired, addon, &other->addons)
        show(state, &wiring->addons, addon);
    wiring->preferred = str_union(&wiring->preferred, &other->preferred);
    wiring->environments = str_union(&wiring->environments, &other->environments);
    wiring->loader |= other->loader;
    const struct wired *level_zero = wiring_level_zero(wiring);
    if (other->level_zero_loader &&
        (!wiring->level_zero_loader ||
         (level_zero && str_equal(level_zero->library, other->level_zero_loader)))) {
        wiring->level_zero_loader = other->level_zero_loader;
        wiring->level_zero_name = other->level_zero_name;
    }
    view->mixed |= wiring_entries(wiring).count > before;
}

/* The drivers of ours that were visible before this root was wired stay visible. */
static void show_earlier(const struct state *state, struct wiring *wiring)
{
    LIST_EACH (const char, path, &wiring->merged_roots)
        LIST_EACH (const struct wired, driver, &state_root(state, path)->wiring.drivers)
            if (driver->real)
                show(state, &wiring->drivers, driver);
    LIST_EACH (const struct wired, driver, &state->system.drivers)
        if (!wiring->earlier && str_listed(&state->machine.default_vendors, SYSTEM_VENDORS))
            show(state, &wiring->drivers, driver);
}

struct view view_of(const struct state *state, const struct root *root)
{
    struct view view = {root, .wiring = root->wiring};
    struct wiring *wiring = &view.wiring;
    wiring->drivers = wiring->addons = (struct wired_list){0};
    wiring->only = root->wiring.only && root->wiring.drivers.count;
    LIST_EACH (const struct wired, driver, &root->wiring.drivers)
        show(state, &wiring->drivers, driver);
    list_extend(&wiring->addons, &root->wiring.addons);
    /* Fix the main runtime now, before the drivers of other roots are added. */
    struct strings own_main =
        str_split(wiring_main(wiring) ? wiring_main(wiring)->runtime : NULL, "");
    wiring->preferred = str_union(&wiring->preferred, &own_main);
    struct root_list later = roots_after(state, root);
    LIST_EACH (const struct root, other, &later)
        show_root(state, &view, &other->wiring);
    if (!wiring->only)
        show_earlier(state, wiring);
    return view;
}

const struct wired *view_main(const struct view *view)
{
    return view->root && view->root->wiring.drivers.count ? wiring_main(&view->wiring) : NULL;
}

struct view view_in_use(const struct state *state)
{
    const struct root *first = NULL;
    LIST_EACH (const struct root, root, &state->roots) {
        if (!root->searched || (first && first->wiring.drivers.count))
            continue;
        if (root->wiring.drivers.count || (!first && root->wiring.addons.count))
            first = root;
    }
    if (!first)
        return (struct view){0};
    struct view view = view_of(state, first);
    /* If the last install was another root's, with --only, it hides this root's drivers too. */
    const struct wired *last = view_main(&view);
    const struct root *owner = last ? state_root(state, last->root) : first;
    if (owner->searched && owner->wiring.only && owner != first)
        view = view_of(state, owner);
    /* A root that comes earlier may have add-ons, and no runtime. */
    LIST_EACH (const struct root, root, &state->roots) {
        if (root == view.root)
            break;
        if (root->searched)
            show_root(state, &view, &root->wiring);
    }
    return view;
}

static const struct wired *first_wired(const struct state *state, const char *runtime)
{
    LIST_EACH (const struct root, root, &state->roots)
        if (root->searched && wiring_find(&root->wiring, runtime))
            return current(state, wiring_find(&root->wiring, runtime));
    return NULL;
}

const struct wired *view_find(const struct state *state, const char *runtime)
{
    struct view view = view_in_use(state);
    const struct wired *entry = wiring_find(&view.wiring, runtime);
    return entry ? entry : first_wired(state, runtime);
}

struct strings view_roots_for(const struct state *state, const char *runtime)
{
    const struct wired *entry = view_find(state, runtime);
    struct strings searched = state_searched(state);
    struct strings first =
        str_split(entry && str_listed(&searched, entry->root) ? entry->root : NULL, "");
    return str_union(&first, &searched);
}

static bool wires(const struct wired *entry, const struct receipt *receipt)
{
    return entry && str_equal(entry->root, receipt->root) &&
           str_equal(entry->library, receipt_library(receipt));
}

const char *view_scope(const struct state *state, const struct receipt *receipt)
{
    const char *name = receipt->release.runtime;
    if (wires(wiring_find(&state->system, name), receipt))
        return "system";
    return wires(first_wired(state, name), receipt) ? "job" : NULL;
}
