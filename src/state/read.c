/* Finds the roots, and reads their records and folders. */
#include "state/read.h"

#include "base/leak_options.h"
#include "base/path.h"
#include "like/layer.h"
#include "os/fs.h"
#include "os/json_file.h"
#include "os/sys.h"
#include "state/salvage.h"
#include "store/store.h"

static void read_installed(const struct catalog *catalog, const struct machine *machine,
                           struct root *root)
{
    struct strings ids = receipt_ids(root->path);
    LIST_EACH (const char, id, &ids) {
        struct installed *tree = MEM_NEW(struct installed);
        tree->id = id;
        tree->is_ours = receipt_read(root->path, id, &tree->receipt, &tree->problem);
        if (!tree->is_ours) {
            tree->receipt =
                (struct receipt){.root = root->path, .tree = receipt_usual_tree(root->path, id)};
            tree->is_ours = is_runtime_tree(tree->receipt.tree);
            if (json_file_is_torn(receipt_path(root->path, id), 1))
                salvage_tree(catalog, machine, tree);
        }
        /* With no lock held, an uninstall may have removed it since it was listed. */
        if (!tree->problem.kind || fs_kind(receipt_path(root->path, id)) != FS_MISSING)
            list_add(&root->installed, tree);
    }
}

static void read_contents(const struct catalog *catalog, const struct machine *machine,
                          struct root *root, const struct repair_record_list *repairs)
{
    const char *environments = path_join(root->path, ENVIRONMENTS_FOLDER);
    struct strings names = fs_list(environments);
    LIST_EACH (const char, name, &names) {
        struct icd_list icds = str_starts(name, "vendors-")
                                   ? host_read_vendors(path_join(environments, name))
                                   : (struct icd_list){0};
        list_extend(&root->replayed, &icds);
    }
    if (!root->searched)
        return;
    read_installed(catalog, machine, root);
    root->has_leftovers = store_has_leftovers(root->path);
    root->has_environments = fs_kind(environments) != FS_MISSING;
    root->has_repairs = fs_kind(repairs_path(root->path)) != FS_MISSING;
    root->has_lost_repairs = root->has_repairs && repairs_are_lost(root->path);
    for (size_t i = repairs->count; i--;)
        repairs_reverse(repairs->items[i], &root->repair_reversal);
}

static void read_folders(struct root *root)
{
    const char *merged = wiring_vendors(root->path),
               *dependents = path_join(root->path, DEPENDENTS_FOLDER);
    root->has_merged_folder = fs_kind(merged) == FS_FOLDER;
    if (root->has_merged_folder) {
        root->merged = host_read_vendors(merged);
        salvage_blank_icds(merged, &root->merged);
    }
    root->loader_link =
        fs_link_target(path_join(path_join(root->path, LOADER_FOLDER), sys_target()->loader));
    root->level_zero_names = fs_list(path_join(root->path, LEVEL_ZERO_FOLDER));
    LIST_EACH (const char, name, &root->level_zero_names) {
        const char *target =
            fs_link_target(str_format("%s/" LEVEL_ZERO_FOLDER "/%s", root->path, name));
        if (target)
            list_add(&root->level_zero_links, target);
    }
    root->has_record = fs_kind(path_join(root->path, RECORD_FOLDER)) == FS_FOLDER;
    root->link_options = fs_read_text(path_join(root->path, LINK_OPTIONS_FILE));
    root->leak_files = fs_list(path_join(root->path, LEAKS_FOLDER));
    struct strings names = fs_list(dependents);
    LIST_EACH (const char, name, &names) {
        const char *path =
            str_ends(name, ".root") ? fs_read_text(path_join(dependents, name)) : NULL;
        if (path && *path)
            list_add(&root->dependents, path);
    }
}

static struct wired_list with_traits(const struct catalog *catalog, const struct wired_list *stored)
{
    struct wired_list entries = {0};
    LIST_EACH (const struct wired, each, stored) {
        struct wired *entry = MEM_COPY(each);
        if ((entry->traits = catalog_runtime(catalog, entry->runtime))) {
            entry->advised_variables = entry->traits->advised_variables;
            entry->platform_version = entry->traits->platform_version;
        }
        list_add(&entries, entry);
    }
    return entries;
}

static void add_traits(const struct catalog *catalog, struct wiring *wiring)
{
    wiring->drivers = with_traits(catalog, &wiring->drivers);
    wiring->addons = with_traits(catalog, &wiring->addons);
}

static void add_root(const struct state_query *query, struct state *state, const char *path,
                     bool by_default)
{
    LIST_EACH (const struct root, known, &state->roots)
        if (str_equal(known->path, path))
            return;
    struct root *root = MEM_NEW(struct root);
    *root = (struct root){
        .path = path,
        .searched = query->root ? str_equal(path, query->root) : by_default,
        .by_default = by_default,
        .for_jobs = str_listed(&state->machine.job_roots, path),
        .exists = fs_kind_followed(path) == FS_FOLDER,
        .writable = fs_can_write(path),
    };
    list_add(&state->roots, root);
    if (!root->exists)
        return;
    wiring_read(wiring_path(path), &root->wiring, &root->problem);
    root->recorded = wiring_text(&root->wiring);
    root->torn = root->problem.kind && wiring_is_torn(wiring_path(path));
    if (root->torn)
        root->wiring = salvage_root(state, path);
    add_traits(query->catalog, &root->wiring);
    /* A system install by another user could not update this root's record, so apply its effect
     * now. */
    if (root->for_jobs)
        root->wiring = view_yield(root->wiring, &state->system, &(struct strings){0});
    read_folders(root);
    struct repair_record_list repairs;
    repairs_read(path, &repairs, &(struct err){0});
    root->repair_variables = repairs_variables(query->catalog, &repairs);
    if (query->contents)
        read_contents(query->catalog, &state->machine, root, &repairs);
}

/* The default roots in order of precedence. Job roots come first, starting with the one that an
 * install would use. Then come the system roots, starting with that of the latest system
 * install. */
static struct strings default_roots(const struct state *state)
{
    const struct machine *machine = &state->machine;
    struct strings own = str_split(machine->own_root, ""),
                   paths = str_union(&own, &machine->job_roots);
    struct wired_list entries = wiring_entries(&state->system);
    if (wiring_main(&state->system))
        str_list_once(&paths, wiring_main(&state->system)->root);
    str_list_once(&paths, machine->system_root);
    LIST_EACH (const struct wired, entry, &entries)
        str_list_once(&paths, entry->root);
    return paths;
}

/* Adds the roots whose merged folders name drivers of the roots read so far, and those whose
 * drivers these roots merge. */
static void add_linked_roots(const struct state_query *query, struct state *state)
{
    const struct machine *machine = &state->machine;
    if (machine->own_root)
        add_root(query, state, path_join(machine->own_root, BORROWED_FOLDER), false);
    if (machine->vendors_value && str_equal(path_name(machine->vendors_value), MERGED_FOLDER))
        add_root(query, state, path_parent(machine->vendors_value), false);
    for (size_t i = 0, count = state->roots.count; i < count; i++) {
        const struct root *root = state->roots.items[i];
        struct strings linked = str_union(&root->wiring.merged_roots, &root->dependents);
        LIST_EACH (const char, path, &linked)
            add_root(query, state, path, false);
    }
}

/* The user's OCL_ICD_VENDORS. NULL if it names a folder that `run` or `reproduce` gave its
 * command. */
static const char *vendors_value(void)
{
    const char *value =
        sys_target()->registration == REGISTER_ICD_FILES ? sys_env("OCL_ICD_VENDORS") : NULL;
    if (!value || (!str_glob("**/**", value) && fs_kind(value) == FS_MISSING))
        return value;
    value = fs_resolve(value);
    const char *parent = path_parent(value);
    return is_runtime_tree(parent) || str_equal(path_name(parent), ENVIRONMENTS_FOLDER) ||
                   str_equal(path_name(value), LAYER_VENDORS)
               ? NULL
               : value;
}

static struct machine read_places(void)
{
    struct machine machine = {
        .target = sys_target(),
        .env = sys_environment(),
        .privilege = sys_is_root() ? PRIVILEGE_ROOT : PRIVILEGE_NONE,
        .system_root = fs_resolve(sys_place(PLACE_SYSTEM_ROOT)),
        .system_record = sys_place(PLACE_SYSTEM_RECORD),
        .system_libraries = sys_place(PLACE_SYSTEM_LIBRARIES),
        .system_writable = fs_can_write(path_parent(sys_place(PLACE_SYSTEM_RECORD))),
        .job_roots = host_job_roots(),
        .vendors_value = vendors_value(),
    };
    LIST_EACH (const char, path, &machine.job_roots)
        if (!machine.own_root && fs_can_write(path))
            machine.own_root = path;
    return machine;
}

static void read_registered(struct state *state)
{
    struct strings names = fs_list(state->machine.system_root);
    LIST_EACH (const char, name, &names) {
        struct wiring run;
        if (str_glob("run-*.json", name) &&
            wiring_read(path_join(state->machine.system_root, name), &run, &(struct err){0}))
            list_extend(&state->registered.drivers, &run.drivers);
    }
}

void state_read(const struct state_query *query, struct state *out)
{
    *out = (struct state){read_places(), .named_root = query->root};
    wiring_read(out->machine.system_record, &out->system, &out->system_problem);
    out->system_torn = out->system_problem.kind && wiring_is_torn(out->machine.system_record);
    if (out->system_torn)
        salvage_system(out);
    add_traits(query->catalog, &out->system);
    struct strings paths = default_roots(out);
    LIST_EACH (const char, path, &paths)
        add_root(query, out, path, true);
    if (query->root)
        add_root(query, out, query->root, false);
    add_linked_roots(query, out);
    if (machine_needs_registry(&out->machine))
        read_registered(out);
    state_read_machine(query, out);
}

void state_read_again(const struct state_query *query, struct state *state)
{
    const struct state before = *state;
    state_read(query, state);
    state->machine.privilege = before.machine.privilege;
    state->busy_trees = before.busy_trees;
}

void state_learn_privilege(struct state *state)
{
    if (state->machine.privilege == PRIVILEGE_NONE)
        state->machine.privilege = host_privilege();
}
