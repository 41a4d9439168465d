#include "base/path.h"
#include "host/drivers.h"
#include "host/libraries.h"
#include "os/fs.h"
#include "os/registry.h"
#include "os/sys.h"
#include "wire/planners.h"
#include "wire/variables.h"

#include <string.h>

static const char *system_loader(void)
{
    return path_join(sys_place(PLACE_SYSTEM_LIBRARIES), sys_target()->loader);
}

bool plan_windows_owns_loader(const struct wiring *system)
{
    const struct wired *supplier = wiring_supplier(system);
    return supplier && fs_same_content(supplier->loader, system_loader());
}

static bool has_library(const struct wiring *wiring, const char *library)
{
    LIST_EACH (const struct wired, driver, &wiring->drivers)
        if (str_equal(driver->library, library))
            return true;
    return false;
}

/* The loader opens a value's name as it stands, and finds no imports beside one with slashes. */
static const char *value_name(const char *library)
{
    return str_replace(library, "/", "\\");
}

static void note_missing_keys(struct wiring *record)
{
    for (const char *end = strchr(VENDORS_KEY, '\\'); end;) {
        end = strchr(end + 1, '\\');
        const char *key = end ? str_slice(VENDORS_KEY, (size_t)(end - VENDORS_KEY)) : VENDORS_KEY;
        if (!registry_has_key(key))
            str_list_once(&record->folders, key);
    }
}

struct change_list plan_registry(const char *record_path, const struct wiring *before,
                                 const struct wiring *after, const struct wiring *kept)
{
    struct change_list changes = {0};
    const struct wired *supplier = wiring_supplier(after);
    struct wiring record = {after->drivers, .loader = supplier};
    list_extend(&record.folders, &before->folders);
    LIST_EACH (const struct wired, driver, &before->drivers)
        if (!has_library(after, driver->library) && !has_library(kept, driver->library))
            plan_add(&changes, CHANGE_UNREGISTER, VENDORS_KEY, value_name(driver->library));
    /* A graphics driver may have replaced our loader with its own, which then stays. */
    bool ours = plan_windows_owns_loader(before);
    if (ours && !supplier)
        plan_add(&changes, CHANGE_REMOVE, system_loader(), NULL);
    if (after->drivers.count)
        note_missing_keys(&record);
    else
        plan_forget_folders(&changes, CHANGE_REMOVE_KEY_IF_EMPTY, &record);
    plan_add_record(&changes, record_path, &record);
    if (supplier && (ours || fs_kind(system_loader()) == FS_MISSING))
        plan_add(&changes, CHANGE_COPY, system_loader(), supplier->loader);
    LIST_EACH (const struct wired, driver, &after->drivers)
        plan_add(&changes, CHANGE_REGISTER, VENDORS_KEY, value_name(driver->library));
    return changes;
}

/* Another version, or another root's copy, of a runtime that is wired here. */
static bool is_superseded(const struct wiring *wiring, const char *entry)
{
    entry = str_replace(entry, "\\", "/");
    LIST_EACH (const struct wired, driver, &wiring->drivers)
        if (str_glob(str_format("**/runtimes/%s-*/**", driver->runtime), entry) ||
            str_glob(str_format("**/diverted/%s-*/**", driver->runtime), entry))
            return true;
    return false;
}

void plan_windows_root(const struct wiring *wiring, struct strings *variables)
{
    struct strings entries = {0}, held = str_split(sys_env("OCL_ICD_FILENAMES"), ";");
    if (!wiring->drivers.count)
        return;
    LIST_EACH (const char, entry, &held)
        if (!wiring->only && !is_superseded(wiring, entry) &&
            !has_library(wiring, str_replace(entry, "\\", "/")))
            list_add(&entries, entry);
    LIST_EACH (const struct wired, driver, &wiring->drivers)
        list_add(&entries, value_name(driver->library));
    list_add(variables, str_format("OCL_ICD_FILENAMES=%s", str_join(&entries, ";")));
    LIST_EACH (const struct wired, driver, &wiring->drivers)
        LIST_EACH (const char, folder, &driver->search_folders)
            variables_append(variables, sys_target()->library_variable, folder);
    const struct wired *supplier = wiring_supplier(wiring);
    if (supplier)
        variables_append(variables, sys_target()->library_variable, path_parent(supplier->loader));
}
