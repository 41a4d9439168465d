/* The merged folder. OCL_ICD_VENDORS replaces a loader's own folder, so ours must also hold the
 * drivers that were visible without it. */
#include "plan/root_files.h"

#include "base/path.h"

/* The merged folder while it is being built. It holds no name twice, and no library twice. */
struct merge {
    struct strings names, libraries, reals;
    bool all_system; /* the system's own folder would show the same */
};

static bool is_our_name(const char *name)
{
    return str_glob(icd_file_name("*"), name);
}

static void add(struct merge *merge, const char *name, const char *library, const char *real,
                bool system)
{
    if (str_listed(&merge->reals, real) || (str_listed(&merge->names, name) && is_our_name(name)))
        return;
    while (str_listed(&merge->names, name))
        name = str_format("other-%s", name);
    list_add(&merge->names, name);
    list_add(&merge->libraries, library);
    list_add(&merge->reals, real);
    merge->all_system &= system;
}

static void add_ours(struct merge *merge, const struct wiring *wiring, const struct wiring *system)
{
    LIST_EACH (const struct wired, driver, &wiring->drivers) {
        const struct wired *twin = wiring_find(system, driver->runtime);
        add(merge, icd_file_name(driver->runtime), wired_exposed(driver),
            driver->real ? driver->real : driver->library,
            driver->system && twin && str_equal(wired_exposed(twin), wired_exposed(driver)));
    }
}

static void add_others(struct merge *merge, const struct machine *machine,
                       const struct wiring *wiring)
{
    struct strings places =
        wiring->earlier ? str_split(wiring->earlier, "") : str_unique(&machine->default_vendors);
    LIST_EACH (const char, prefix, &wiring->environments)
        str_list_once(&places, path_join(prefix, PREFIX_VENDORS));
    LIST_EACH (const char, place, &places) {
        bool is_system = str_equal(place, SYSTEM_VENDORS);
        LIST_EACH (const struct icd, icd, machine_vendors(machine, place)) {
            const char *name = icd->path ? path_name(icd->path) : "earlier.icd";
            /* Skip our own files in /etc. add_ours has added those drivers from the record, which
             * may be newer than the disk. */
            if (!is_our_name(name) || (!is_system && icd->exists))
                add(merge, name, icd->library, icd->real, is_system);
        }
    }
}

static bool holds(const struct root *root, const char *path, const char *library)
{
    LIST_EACH (const struct icd, icd, &root->merged)
        if (str_equal(icd->path, path) && str_equal(icd->library, library))
            return true;
    return false;
}

const char *root_files_merge(const struct state *state, const struct view *view,
                             const struct root *to, struct root_files *out)
{
    const struct wiring *wiring = &view->wiring;
    const char *folder = wiring_vendors(to->path);
    struct merge merge = {.all_system = !wiring->only && !wiring->earlier &&
                                        !machine_variable(&state->machine, "OPENCL_VENDOR_PATH")};
    add_ours(&merge, wiring, &state->system);
    if (!wiring->only)
        add_others(&merge, &state->machine, wiring);
    /* A CI job cannot unset a variable. So once a merged folder exists, keep it, and keep it up to
     * date. */
    out->merges = to->has_merged_folder || (view_main(view) && !merge.all_system);
    for (size_t i = 0; out->merges && i < merge.names.count; i++) {
        const char *path = path_join(folder, merge.names.items[i]),
                   *library = merge.libraries.items[i];
        change_add(&out->changes, CHANGE_WRITE, path, str_format("%s\n", library))->in_effect =
            holds(to, path, library);
    }
    LIST_EACH (const struct icd, icd, &to->merged)
        if (!str_listed(&merge.names, path_name(icd->path)))
            change_add(&out->changes, CHANGE_REMOVE, icd->path, NULL);
    return merge.all_system ? SYSTEM_VENDORS : folder;
}
