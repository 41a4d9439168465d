#include "wire/planners.h"

#include "base/path.h"
#include "host/drivers.h"
#include "host/libraries.h"
#include "os/fs.h"
#include "os/sys.h"
#include "store/receipt.h"
#include "wire/variables.h"

#include <string.h>

/* Last in the folder, so that a loader which the distribution installs later wins. */
#define LINKER_CONF "/etc/ld.so.conf.d/zz-ocl-setup.conf"

/* First, since the user has asked for this one. */
#define LEVEL_ZERO_CONF "/etc/ld.so.conf.d/00-ocl-setup-level-zero.conf"

static const char *system_icd(const struct wired *driver)
{
    return path_join(SYSTEM_VENDORS, icd_file_name(driver->runtime));
}

static void note_missing_folders(struct wiring *wiring, const char *folder)
{
    if (fs_kind(folder) != FS_MISSING)
        return;
    note_missing_folders(wiring, path_parent(folder));
    str_list_once(&wiring->folders, folder);
}

/* By its own installer. ocl-icd would list it twice. */
static bool is_registered(const char *library)
{
    struct icd_list icds = host_read_vendors(SYSTEM_VENDORS);
    LIST_EACH (const struct icd, icd, &icds)
        if (!str_glob(icd_file_name("*"), path_name(icd->path)) &&
            str_equal(icd->real, fs_resolve(library)))
            return true;
    return false;
}

static void add_library_folder(struct change_list *changes, const char *conf, const char *library)
{
    struct strings cached = host_system_candidates(path_name(library));
    plan_add(changes, CHANGE_WRITE, conf, str_format("%s\n", path_parent(library)));
    if (!str_listed(&cached, library))
        plan_add(changes, CHANGE_LDCONFIG, "/etc/ld.so.cache", NULL);
}

struct change_list plan_unix_system(const struct wiring *before, const struct wiring *after)
{
    struct change_list changes = {0};
    const struct wired *supplier = wiring_supplier(after);
    const struct wired *level_zero = wiring_driver(after, "level-zero");
    struct wiring record = {after->drivers, after->addons, .loader = supplier};
    list_extend(&record.folders, &before->folders);

    /* Remove while the old record still lists a thing; add once the new one does. */
    LIST_EACH (const struct wired, driver, &before->drivers)
        if (!wiring_driver(after, driver->runtime))
            plan_add(&changes, CHANGE_REMOVE, system_icd(driver), NULL);
    if (!supplier && before->loader) {
        plan_add(&changes, CHANGE_REMOVE, LINKER_CONF, NULL);
        plan_add(&changes, CHANGE_LDCONFIG, "/etc/ld.so.cache", NULL);
    }
    if (!level_zero && wiring_driver(before, "level-zero")) {
        plan_add(&changes, CHANGE_REMOVE, LEVEL_ZERO_CONF, NULL);
        plan_add(&changes, CHANGE_LDCONFIG, "/etc/ld.so.cache", NULL);
    }
    if (after->drivers.count)
        note_missing_folders(&record, SYSTEM_VENDORS);
    else
        plan_forget_folders(&changes, CHANGE_REMOVE_IF_EMPTY, &record);
    if (supplier || level_zero)
        note_missing_folders(&record, path_parent(LINKER_CONF));
    plan_add_record(&changes, sys_place(PLACE_SYSTEM_RECORD), &record);
    LIST_EACH (const struct wired, driver, &after->drivers)
        plan_add(&changes, is_registered(driver->library) ? CHANGE_REMOVE : CHANGE_WRITE,
                 system_icd(driver), str_format("%s\n", driver->library));
    if (supplier)
        add_library_folder(&changes, LINKER_CONF, supplier->loader);
    if (level_zero)
        add_library_folder(&changes, LEVEL_ZERO_CONF, level_zero->library);
    return changes;
}

/* The merged folder in the making: no name twice, and no library twice. */
struct merge {
    struct strings names, libraries, reals;
    bool all_system; /* the system's own folder would show the same */
};

static void merge_add(struct merge *merge, const char *name, const char *library, const char *real,
                      bool system)
{
    /* One of ours from another root or scope gives way to the same runtime here. */
    if (str_listed(&merge->reals, real) ||
        (str_listed(&merge->names, name) && str_glob(icd_file_name("*"), name)))
        return;
    while (str_listed(&merge->names, name))
        name = str_format("other-%s", name);
    list_add(&merge->names, name);
    list_add(&merge->libraries, library);
    list_add(&merge->reals, real);
    merge->all_system &= system;
}

static void merge_wired(struct merge *merge, const struct wiring *wiring,
                        const struct wiring *system)
{
    LIST_EACH (const struct wired, driver, &wiring->drivers) {
        const struct wired *twin = wiring_driver(system, driver->runtime);
        merge_add(merge, icd_file_name(driver->runtime), driver->library,
                  fs_resolve(driver->library),
                  driver->system && twin && str_equal(twin->library, driver->library));
    }
}

static void merge_others(struct merge *merge, const struct wiring *wiring,
                         const struct wiring *system)
{
    struct strings places = {0};
    if (wiring->earlier)
        list_add(&places, wiring->earlier);
    else
        places = host_default_vendors();
    LIST_EACH (const char, prefix, &wiring->environments)
        str_list_once(&places, path_join(prefix, "etc/OpenCL/vendors"));
    LIST_EACH (const char, place, &places) {
        bool is_system = str_equal(place, SYSTEM_VENDORS);
        /* Our own files there are known from the record, which may be ahead of the disk. */
        if (is_system)
            merge_wired(merge, system, system);
        struct icd_list icds = host_read_vendors(place);
        LIST_EACH (const struct icd, icd, &icds) {
            const char *name = icd->path ? path_name(icd->path) : "earlier.icd";
            bool ours = str_glob(icd_file_name("*"), name);
            if (!ours || (!is_system && fs_kind_followed(icd->real) == FS_FILE))
                merge_add(merge, name, icd->library, icd->real, is_system);
        }
    }
}

static const char *plan_vendors(const char *root, const struct wiring *wiring,
                                const struct wiring *system, struct change_list *changes)
{
    const char *folder = wiring_vendors(root);
    bool only = wiring->only && wiring->drivers.count;
    struct merge merge = {.all_system =
                              !only && !wiring->earlier && !sys_env("OPENCL_VENDOR_PATH")};
    merge_wired(&merge, wiring, system);
    if (!only)
        merge_others(&merge, wiring, system);
    /* A job cannot unset a variable, so a folder that was ever handed out stays, and stays right.
     */
    if (fs_kind(folder) == FS_FOLDER || (wiring->drivers.count && !merge.all_system)) {
        for (size_t i = 0; i < merge.names.count; i++)
            plan_add(changes, CHANGE_WRITE, path_join(folder, merge.names.items[i]),
                     str_format("%s\n", (const char *)merge.libraries.items[i]));
        struct strings present = fs_list(folder);
        LIST_EACH (const char, name, &present)
            if (str_ends(name, ".icd") && !str_listed(&merge.names, name))
                plan_add(changes, CHANGE_REMOVE, path_join(folder, name), NULL);
    }
    return merge.all_system ? SYSTEM_VENDORS : folder;
}

void plan_unix_root(const char *root, const struct wiring *wiring, const struct wiring *system,
                    struct change_list *changes, struct strings *variables)
{
    const char *vendors = plan_vendors(root, wiring, system, changes);
    const char *link = path_join(path_join(root, LOADER_FOLDER), sys_target()->loader);
    const struct wired *supplier = wiring_supplier(wiring);
    if (supplier) {
        plan_add(changes, CHANGE_LINK, link, supplier->loader);
    } else if (fs_kind(link) == FS_LINK) {
        plan_add(changes, CHANGE_REMOVE, link, NULL);
        plan_add(changes, CHANGE_REMOVE_IF_EMPTY, path_parent(link), NULL);
    }
    if (!wiring->drivers.count)
        return;
    list_add(variables, str_format("OCL_ICD_VENDORS=%s", host_vendors_value(vendors)));
    host_add_sdk_variable(variables);
    /* Khronos's loader adds these to whatever the folder holds. */
    if (wiring->only && sys_env("OCL_ICD_FILENAMES"))
        list_add(variables, "OCL_ICD_FILENAMES=");
    if (supplier)
        variables_append(variables, sys_target()->library_variable, path_parent(link));
}
