/* Reads what wiring depends on outside the roots: loaders, other drivers, and the CI job. */
#include "state/read.h"

#include "base/leak_options.h"
#include "base/path.h"
#include "ci/service.h"
#include "host/libraries.h"
#include "os/fs.h"
#include "os/proc.h"
#include "os/sys.h"

#include <string.h>

static bool is_supplied(const struct machine *machine, const char *loader)
{
    const char *folder = path_parent(fs_resolve(loader));
    if (str_equal(path_name(folder), LOADER_FOLDER))
        return is_runtime_tree(path_parent(folder));
    return machine->owns_loader_file && str_equal(folder, fs_resolve(machine->system_libraries));
}

static void read_loaders(struct machine *machine, const struct wiring *system)
{
    const struct target *target = machine->target;
    const char *file = path_join(machine->system_libraries, target->loader);
    const struct wired *supplier = wiring_supplier(system);
    bool by_folder = target->library_search == SEARCH_LOAD_LIBRARY;
    machine->has_loader_file = fs_kind(file) != FS_MISSING;
    machine->owns_loader_file = by_folder && supplier && fs_same_content(supplier->loader, file);

    struct strings found = host_find_libraries(target->loader);
    LIST_EACH (const char, path, &found) {
        machine->loader_needs_slash |= host_loader_needs_slash(path);
        if (is_supplied(machine, path))
            continue;
        if (!machine->job_loader)
            machine->job_loader = path;
        /* On Windows, SYCL programs look in System32 and beside themselves, not on PATH. */
        if (!machine->system_loader &&
            (!by_folder || path_within(path, fs_resolve(machine->system_libraries))))
            machine->system_loader = path;
    }
    struct strings folders = str_split(sys_env("LD_LIBRARY_PATH"), ":;");
    LIST_EACH (const char, folder, &folders)
        machine->loader_by_variable |=
            found.count && str_equal(found.items[0], path_join(folder, target->loader));
    struct strings loaders = host_system_candidates(target->loader),
                   level_zero = host_system_candidates(target->level_zero_loader);
    machine->cached_libraries = str_union(&loaders, &level_zero);
}

static void read_vendors(const struct state_query *query, struct state *state)
{
    struct machine *machine = &state->machine;
    machine->default_vendors = host_default_vendors();
    struct strings places = str_split(SYSTEM_VENDORS, ""), prefixes = query->prefixes;
    places = str_union(&places, &machine->default_vendors);
    if (machine->vendors_value)
        str_list_once(&places, machine->vendors_value);
    LIST_EACH (const struct root, root, &state->roots) {
        if (root->wiring.earlier)
            str_list_once(&places, root->wiring.earlier);
        prefixes = str_union(&prefixes, &root->wiring.environments);
    }
    LIST_EACH (const char, prefix, &prefixes)
        str_list_once(&places, path_join(prefix, PREFIX_VENDORS));
    LIST_EACH (const char, place, &places)
        list_add(&machine->vendors, MEM_COPY((&(struct vendors){place, host_read_vendors(place)})));
}

static void add_missing_folders(struct strings *missing, const char *folder)
{
    if (fs_kind(folder) != FS_MISSING)
        return;
    add_missing_folders(missing, path_parent(folder));
    list_add(missing, folder);
}

static void add_missing_keys(struct strings *missing)
{
    for (const char *end = strchr(VENDORS_KEY, '\\'); end;) {
        end = strchr(end + 1, '\\');
        const char *key = end ? str_slice(VENDORS_KEY, (size_t)(end - VENDORS_KEY)) : VENDORS_KEY;
        if (!registry_has_key(key))
            list_add(missing, key);
    }
}

static void read_level_zero(const struct state_query *query, struct state *state)
{
    struct machine *machine = &state->machine;
    machine->level_zero = oneapi_level_zero(query->level_zero_loader, &query->prefixes);
    const struct runtime *device = catalog_runtime(query->catalog, LEVEL_ZERO_DEVICE);
    if (device)
        LIST_EACH (const char, name, &device->real_drivers)
            if (host_find_library(name))
                list_add(&machine->level_zero_drivers, name);
    struct strings loaders = str_split(machine->level_zero.loader, "");
    struct strings names = str_split(machine->target->level_zero_alias, "");
    list_add(&names, machine->level_zero.name);
    LIST_EACH (const struct root, root, &state->roots) {
        if (root->wiring.level_zero_loader && root->wiring.level_zero_name) {
            str_list_once(&loaders, root->wiring.level_zero_loader);
            str_list_once(&names, root->wiring.level_zero_name);
        }
    }
    LIST_EACH (const char, loader, &loaders)
        LIST_EACH (const char, name, &names)
            if (fs_kind_followed(path_join(path_parent(loader), name)) == FS_FILE)
                list_add(&machine->level_zero_files, path_join(path_parent(loader), name));
}

static void read_addon_folders(struct state *state)
{
    struct strings usual = str_split("include lib lib/pkgconfig", " ");
    LIST_EACH (const struct root, root, &state->roots) {
        struct strings ids = receipt_ids(root->path);
        LIST_EACH (const char, id, &ids) {
            const char *tree = receipt_usual_tree(root->path, id);
            if (fs_kind(path_join(tree, ADDON_MARK)) != FS_FILE)
                continue;
            LIST_EACH (const char, name, &usual)
                if (fs_kind(path_join(tree, name)) == FS_MISSING)
                    list_add(&state->machine.lacking_in_addons, path_join(tree, name));
        }
    }
}

/* A job has ended when its marker file is gone. If we may not enter the marker's folder, we cannot
 * tell, and assume that the job is still running. */
static bool has_ended(const char *marker)
{
    const char *path = marker;
    while (fs_kind(path) == FS_MISSING && !str_equal(path, path_parent(path)))
        path = path_parent(path);
    return path != marker && fs_kind(path_join(path, ".")) != FS_MISSING;
}

static void add_ended_jobs(struct strings *ended, const struct wiring *wiring)
{
    struct wired_list entries = wiring_entries(wiring);
    LIST_EACH (const struct wired, entry, &entries)
        LIST_EACH (const char, holder, &entry->holders)
            if (strchr(holder, '/') && has_ended(holder))
                str_list_once(ended, holder);
}

void state_read_machine(const struct state_query *query, struct state *state)
{
    struct machine *machine = &state->machine;
    read_loaders(machine, &state->system);
    if (machine->target->registration == REGISTER_REGISTRY) {
        add_missing_keys(&machine->missing_folders);
        machine->registry_denied =
            machine->privilege == PRIVILEGE_ROOT && registry_denies(VENDORS_KEY);
    } else {
        read_vendors(query, state);
        add_missing_folders(&machine->missing_folders, SYSTEM_VENDORS);
        add_missing_folders(&machine->missing_folders, path_parent(LOADER_CONF));
    }
    machine->record_has_leftovers =
        query->contents && fs_stale_siblings(machine->system_record).count;
    host_add_sdk_variable(&machine->sdk_variables);
    machine->lacks_linker = !proc_find("ld");
    const char *suppressions = leak_options_parse(sys_env(LEAK_VARIABLE)).suppressions;
    machine->leak_suppressions = suppressions ? fs_read_text(suppressions) : NULL;
    read_level_zero(query, state);
    read_addon_folders(state);
    machine->ci = ci_passes_variables();
    machine->single_use = ci_is_single_use();
    machine->job = ci_job_marker();
    add_ended_jobs(&machine->ended_jobs, &state->system);
    LIST_EACH (const struct root, root, &state->roots)
        add_ended_jobs(&machine->ended_jobs, &root->wiring);
}
