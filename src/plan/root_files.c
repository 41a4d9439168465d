#include "plan/root_files.h"

#include "base/path.h"
#include "plan/leaks.h"
#include "plan/link_options.h"
#include "plan/system.h"
#include "plan/variables.h"

static const struct wired *supplier_of(const struct view *view)
{
    return wiring_supplier(view->mixed ? &view->wiring : &view->root->wiring);
}

static void add_icd_files(const struct state *state, const struct view *view, const struct root *to,
                          struct root_files *out)
{
    const struct machine *machine = &state->machine;
    const char *vendors = root_files_merge(state, view, to, out);
    const char *folder = path_join(to->path, LOADER_FOLDER),
               *link = path_join(folder, machine->target->loader);
    const struct wired *supplier = supplier_of(view);
    if (supplier) {
        change_add(&out->changes, CHANGE_LINK, link, supplier->loader)->in_effect =
            str_equal(to->loader_link, supplier->loader);
    } else if (to->loader_link) {
        change_add(&out->changes, CHANGE_REMOVE, link, NULL);
        change_add(&out->changes, CHANGE_REMOVE_IF_EMPTY, folder, NULL);
    }
    if (!view_main(view))
        return;
    variables_set_vendors(machine, &out->variables, vendors);
    list_extend(&out->variables, &machine->sdk_variables);
    /* Khronos's loader adds these to whatever the folder holds. */
    if (view->wiring.only && machine_variable(machine, "OCL_ICD_FILENAMES"))
        list_add(&out->variables, "OCL_ICD_FILENAMES=");
    if (supplier)
        variables_append(machine, &out->variables, machine->target->library_variable, folder);
}

/* Whether an entry of OCL_ICD_FILENAMES is one of the wired drivers, or another version or another
 * root's copy of one. */
static bool is_replaced(const struct wiring *wiring, const char *entry)
{
    entry = str_replace(entry, "\\", "/");
    LIST_EACH (const struct wired, driver, &wiring->drivers)
        if (str_equal(entry, driver->library) ||
            str_glob(str_format("**/runtimes/%s-*/**", driver->runtime), entry) ||
            str_glob(str_format("**/diverted/%s-*/**", driver->runtime), entry))
            return true;
    return false;
}

/* On Windows there are no .icd files, so OCL_ICD_FILENAMES lists the drivers' libraries. */
static void add_library_list(const struct machine *machine, const struct view *view,
                             struct strings *variables)
{
    const struct target *target = machine->target;
    const struct wiring *wiring = &view->wiring;
    struct strings entries = {0}, held = str_split(machine_variable(machine, "OCL_ICD_FILENAMES"),
                                                   target->list_separator);
    LIST_EACH (const char, entry, &held)
        if (!wiring->only && !is_replaced(wiring, entry))
            list_add(&entries, entry);
    LIST_EACH (const struct wired, driver, &wiring->drivers)
        list_add(&entries, target_path(target, wired_exposed(driver)));
    list_add(variables,
             str_format("OCL_ICD_FILENAMES=%s", str_join(&entries, target->list_separator)));
    LIST_EACH (const struct wired, driver, &wiring->drivers)
        LIST_EACH (const char, folder, &driver->search_folders)
            variables_append(machine, variables, target->library_variable, folder);
    if (supplier_of(view))
        variables_append(machine, variables, target->library_variable,
                         path_parent(supplier_of(view)->loader));
}

static void add_addons(const struct state *state, const struct view *view,
                       struct strings *variables)
{
    const struct machine *machine = &state->machine;
    bool has_loader = supplier_of(view) || wiring_supplier(&state->system) || machine->job_loader;
    LIST_EACH (const struct wired, addon, &view->wiring.addons) {
        variables_add_addon(machine, variables, addon, &view->wiring.drivers);
        if (addon->loader && !has_loader)
            variables_append(machine, variables, machine->target->library_variable,
                             path_parent(addon->loader));
    }
}

static void add_record(const struct root *root, struct change_list *changes)
{
    struct change *change = plan_record(changes, wiring_path(root->path), &root->wiring);
    change->in_effect = str_equal(change->content, root->recorded);
}

struct root_files root_files_for(const struct state *state, const struct view *view,
                                 const struct root *to)
{
    const struct machine *machine = &state->machine;
    const struct wired *main_driver = view_main(view);
    struct root_files out = {0};
    /* Write the record before the files that it describes, but remove it after them. */
    bool is_empty = !wiring_entries(&to->wiring).count;
    if (!is_empty)
        add_record(to, &out.changes);
    if (machine->target->registration == REGISTER_ICD_FILES)
        add_icd_files(state, view, to, &out);
    else if (main_driver)
        add_library_list(machine, view, &out.variables);
    LIST_EACH (const struct wired, driver, &view->wiring.drivers)
        if (main_driver) {
            variables_add_needed(machine, &out.variables, &driver->variables);
            variables_add_needed(machine, &out.variables, &driver->advised_variables);
            variables_add_linker(machine, &out.variables, driver);
        }
    if (main_driver && main_driver->kernel_cache)
        variables_add_kernel_cache(machine, &out.variables, main_driver->kernel_cache);
    leaks_in_root(machine, view, to, &out);
    add_addons(state, view, &out.variables);
    link_options_in_root(machine, view, to, &out);
    root_files_level_zero(machine, &view->wiring, main_driver, to, &out);
    /* A client that uses the system's own OpenCL would find nothing by our selectors. */
    if (main_driver && main_driver->platform && !machine->target->has_rival_opencl)
        variables_select(machine, &out.variables, wired_selected(main_driver), false);
    if (is_empty)
        add_record(to, &out.changes);
    return out;
}
