#include "plan/refresh.h"

#include "base/path.h"
#include "os/sha256.h"
#include "plan/place.h"
#include "plan/root_files.h"

/* OCL_ICD_VENDORS names the merged folder of `other`, which is not a folder of the user's. So
 * `root` takes over what `other` merges. */
static void inherit(struct wiring *wiring, const struct root *root, const struct root *other)
{
    struct strings roots = str_union(&wiring->merged_roots, &other->wiring.merged_roots);
    if (other->wiring.drivers.count && !other->searched &&
        !str_equal(path_name(other->path), BORROWED_FOLDER))
        list_add(&roots, other->path);
    wiring->merged_roots = (struct strings){0};
    LIST_EACH (const char, path, &roots)
        if (!str_equal(path, root->path))
            str_list_once(&wiring->merged_roots, path);
    wiring->environments = str_union(&wiring->environments, &other->wiring.environments);
    if (other->wiring.earlier)
        wiring->earlier = other->wiring.earlier;
}

void refresh_remember_vendors(struct state *state, const char *path)
{
    const struct root *root = state_root(state, path);
    const char *value = state->machine.vendors_value;
    struct wiring wiring = root->wiring;
    if (!value || str_equal(value, wiring_vendors(path)))
        return;
    if (str_equal(path_name(value), MERGED_FOLDER)) {
        inherit(&wiring, root, state_root(state, path_parent(value)));
    } else {
        wiring.earlier = str_equal(value, SYSTEM_VENDORS) ? NULL : value;
        wiring.merged_roots = (struct strings){0};
    }
    state_set_wiring(state, path, &wiring);
}

/* A merged folder names trees in other roots. Lock those roots while the folder is written, and
 * leave a note in them, so that a later uninstall there can find the folder. */
static void depend_on_others(const struct state *state, const struct view *view,
                             const struct root *root, struct plan *plan)
{
    bool easy_to_find =
        root->for_jobs || str_equal(root->path, state->machine.system_root) || root != view->root;
    struct strings done = str_split(root->path, "");
    LIST_EACH (const struct wired, driver, &view->wiring.drivers) {
        const struct root *other = state_root(state, driver->root);
        if (!other->exists || str_listed(&done, other->path))
            continue;
        list_add(&done, other->path);
        plan_claim(plan, (struct claim){CLAIM_FOLDER, other->path, .mode = LOCK_MODE_SHARED});
        if (easy_to_find || !other->writable || str_listed(&other->dependents, root->path))
            continue;
        const char *path = str_format("%s/" DEPENDENTS_FOLDER "/%.16s.root", other->path,
                                      sha256_of_text(root->path));
        change_add(&plan_step(plan, STEP_WIRE)->changes, CHANGE_WRITE, path, root->path)->record =
            true;
    }
}

static void write_files(const struct state *state, const struct view *view, const struct root *to,
                        const struct root_files *files, struct plan *plan)
{
    struct store store = plan_store(&state->machine, to);
    bool writes = false;
    LIST_EACH (const struct change, change, &files->changes)
        writes |= change->content != NULL;
    if (to->exists || writes)
        plan_claim(plan, (struct claim){CLAIM_FOLDER, to->path, LOCK_MODE_EXCLUSIVE, writes,
                                        store.writer});
    if (files->merges)
        depend_on_others(state, view, to, plan);
    struct step *step = plan_step(plan, STEP_WIRE);
    step->store = store;
    step->changes = files->changes;
}

struct strings plan_refresh(const struct state *state, const struct view *view, struct plan *plan)
{
    struct root_files files = root_files_for(state, view, view->root);
    write_files(state, view, view->root, &files, plan);
    return files.variables;
}

static bool is_up_to_date(const struct root_files *files)
{
    LIST_EACH (const struct change, change, &files->changes)
        if (!change->in_effect)
            return false;
    return true;
}

bool plan_refresh_in_use(const struct state *state, struct plan *plan, struct strings *variables,
                         struct err *e)
{
    const struct machine *machine = &state->machine;
    struct view view = view_in_use(state);
    if (!view.root)
        return true;
    const struct root *to = view.root;
    struct root_files files = root_files_for(state, &view, to);
    if (!is_up_to_date(&files) && !plan_can_write(machine, to)) {
        struct place own;
        if (!place_in_scope(&(struct state){.machine = *machine}, false, &own, e))
            return false;
        struct root *borrowed =
            MEM_COPY(state_root(state, path_join(own.store.root, BORROWED_FOLDER)));
        borrowed->wiring = (struct wiring){.earlier = view.wiring.earlier};
        files = root_files_for(state, &view, to = borrowed);
    }
    if (!is_up_to_date(&files))
        write_files(state, &view, to, &files, plan);
    list_extend(variables, &files.variables);
    return true;
}

bool plan_env(const struct state *before, struct plan *plan, struct strings *variables,
              struct err *e)
{
    struct state state = *before;
    if (!state_is_readable(&state, e))
        return false;
    LIST_EACH (const struct root, root, &state.roots)
        if (root->searched)
            list_extend(variables, &root->repair_variables);
    const struct root *in_use = view_in_use(&state).root;
    if (in_use)
        refresh_remember_vendors(&state, in_use->path);
    return plan_refresh_in_use(&state, plan, variables, e);
}
