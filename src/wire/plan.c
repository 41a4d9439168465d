#include "base/path.h"
#include "host/drivers.h"
#include "host/libraries.h"
#include "os/fs.h"
#include "os/sys.h"
#include "wire/planners.h"
#include "wire/variables.h"

#include <string.h>

struct change *plan_add(struct change_list *changes, int kind, const char *path,
                        const char *content)
{
    struct change *change = MEM_NEW(struct change);
    *change = (struct change){kind, path, .content = content};
    list_add(changes, change);
    return change;
}

void plan_add_record(struct change_list *changes, const char *path, const struct wiring *wiring)
{
    const char *text = wiring_text(wiring);
    plan_add(changes, text ? CHANGE_WRITE : CHANGE_REMOVE, path, text)->record = true;
}

void plan_forget_folders(struct change_list *changes, int kind, struct wiring *record)
{
    for (size_t i = record->folders.count; i--;)
        plan_add(changes, kind, record->folders.items[i], NULL);
    record->folders = (struct strings){0};
}

struct change_list plan_system(const struct wiring *before, const struct wiring *after)
{
    return sys_target()->registration == REGISTER_REGISTRY
               ? plan_registry(sys_place(PLACE_SYSTEM_RECORD), before, after, after)
               : plan_unix_system(before, after);
}

struct change_list plan_root(const char *root, const struct wiring *wiring,
                             const struct wiring *system, struct strings *variables)
{
    struct change_list changes = {0};
    bool any = wiring_entries(wiring).count;
    if (any)
        plan_add_record(&changes, wiring_path(root), wiring);
    if (sys_target()->registration == REGISTER_REGISTRY)
        plan_windows_root(wiring, variables);
    else
        plan_unix_root(root, wiring, system, &changes, variables);
    const struct wired *chosen = wiring_chosen(wiring);
    bool has_loader = wiring_supplier(wiring) || wiring_supplier(system) || plan_host_loader(false);
    LIST_EACH (const struct wired, addon, &wiring->addons) {
        variables_add_build_folders(variables, wired_tree(addon));
        if (addon->loader && !has_loader)
            variables_append(variables, sys_target()->library_variable, path_parent(addon->loader));
    }
    plan_level_zero(root, wiring, &changes, variables);
    if (chosen && chosen->platform)
        variables_select(variables, chosen->platform, false);
    if (!any)
        plan_add_record(&changes, wiring_path(root), wiring);
    return changes;
}

const char *plan_earlier_vendors(const char *root, const struct wiring *wiring)
{
    const char *value =
        sys_target()->registration == REGISTER_REGISTRY ? NULL : sys_env("OCL_ICD_VENDORS");
    if (value && (strchr(value, '/') || fs_kind(value) != FS_MISSING))
        value = fs_resolve(value);
    if (!value || str_equal(value, wiring_vendors(root)))
        return wiring->earlier;
    return str_equal(value, fs_resolve(SYSTEM_VENDORS)) ? NULL : value;
}

bool plan_loader_is_systems(void)
{
    const char *loader = host_find_library(sys_target()->loader);
    struct strings folders = str_split(sys_env("LD_LIBRARY_PATH"), ":;");
    LIST_EACH (const char, folder, &folders)
        if (str_equal(loader, path_join(folder, sys_target()->loader)))
            return false;
    return true;
}

static bool is_supplied(const char *loader)
{
    const char *folder = path_parent(fs_resolve(loader));
    if (str_equal(path_name(folder), LOADER_FOLDER))
        return is_runtime_tree(path_parent(folder));
    struct wiring system;
    return sys_target()->library_search == SEARCH_LOAD_LIBRARY &&
           str_equal(folder, fs_resolve(sys_place(PLACE_SYSTEM_LIBRARIES))) &&
           wiring_read(sys_place(PLACE_SYSTEM_RECORD), &system, &(struct err){0}) &&
           plan_windows_owns_loader(&system);
}

const char *plan_host_loader(bool system)
{
    struct strings found = host_find_libraries(sys_target()->loader);
    const char *libraries = fs_resolve(sys_place(PLACE_SYSTEM_LIBRARIES));
    LIST_EACH (const char, path, &found)
        /* SYCL programs look in System32 and beside themselves, not on PATH. */
        if (!is_supplied(path) && !(system && sys_target()->library_search == SEARCH_LOAD_LIBRARY &&
                                    !path_within(path, libraries)))
            return path;
    return NULL;
}
