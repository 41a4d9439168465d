/* Wiring is removed while the old record still lists it, and added only once the new record lists
 * it. So after a kill, the record covers all that is on the machine. */
#include "plan/system.h"

#include "base/path.h"

#define LINKER_CACHE "/etc/ld.so.cache"

struct change *plan_record(struct change_list *changes, const char *path,
                           const struct wiring *wiring)
{
    const char *text = wiring_text(wiring);
    struct change *change = change_add(changes, text ? CHANGE_WRITE : CHANGE_REMOVE, path, text);
    change->record = true;
    return change;
}

static struct wiring new_record(const struct wiring *before, const struct wiring *after)
{
    struct wiring record = {after->drivers, after->addons, after->preferred,
                            .loader = wiring_supplier(after)};
    list_extend(&record.folders, &before->folders);
    return record;
}

/* Notes which of `folder` and its parents we are about to create. */
static void note_missing(const struct machine *machine, struct wiring *record, const char *folder)
{
    LIST_EACH (const char, missing, &machine->missing_folders)
        if (str_starts(folder, missing))
            str_list_once(&record->folders, missing);
}

static void remove_created(struct change_list *changes, enum change_kind kind,
                           struct wiring *record)
{
    for (size_t i = record->folders.count; i--;)
        change_add(changes, kind, record->folders.items[i], NULL);
    record->folders = (struct strings){0};
}

static const char *system_icd(const struct wired *driver)
{
    return path_join(SYSTEM_VENDORS, icd_file_name(driver->runtime));
}

/* Whether the driver's own installer has given it an .icd file. With a second file, ocl-icd would
 * list the driver twice. */
static bool is_registered(const struct machine *machine, const struct wired *driver)
{
    LIST_EACH (const struct icd, icd, machine_vendors(machine, SYSTEM_VENDORS))
        if (!str_glob(icd_file_name("*"), path_name(icd->path)) && !driver->layer &&
            str_equal(icd->real, driver->real))
            return true;
    return false;
}

static void add_library_folder(const struct machine *machine, struct change_list *changes,
                               const char *conf, const char *library)
{
    change_add(changes, CHANGE_WRITE, conf, str_format("%s\n", path_parent(library)));
    if (!str_listed(&machine->cached_libraries, library))
        change_add(changes, CHANGE_LDCONFIG, LINKER_CACHE, NULL);
}

static void remove_library_folder(struct change_list *changes, const char *conf)
{
    change_add(changes, CHANGE_REMOVE, conf, NULL);
    change_add(changes, CHANGE_LDCONFIG, LINKER_CACHE, NULL);
}

static struct change_list plan_etc(const struct machine *machine, const struct wiring *before,
                                   const struct wiring *after)
{
    struct change_list changes = {0};
    const struct wired *supplier = wiring_supplier(after),
                       *level_zero = wiring_find(after, LEVEL_ZERO);
    struct wiring record = new_record(before, after);
    LIST_EACH (const struct wired, driver, &before->drivers)
        if (!wiring_find(after, driver->runtime))
            change_add(&changes, CHANGE_REMOVE, system_icd(driver), NULL);
    if (!supplier && before->loader)
        remove_library_folder(&changes, LOADER_CONF);
    if (!level_zero && wiring_find(before, LEVEL_ZERO))
        remove_library_folder(&changes, LEVEL_ZERO_CONF);
    if (after->drivers.count)
        note_missing(machine, &record, SYSTEM_VENDORS);
    else
        remove_created(&changes, CHANGE_REMOVE_IF_EMPTY, &record);
    if (supplier || level_zero)
        note_missing(machine, &record, LOADER_CONF);

    plan_record(&changes, machine->system_record, &record);
    LIST_EACH (const struct wired, driver, &after->drivers)
        change_add(&changes, is_registered(machine, driver) ? CHANGE_REMOVE : CHANGE_WRITE,
                   system_icd(driver), str_format("%s\n", wired_exposed(driver)));
    if (supplier)
        add_library_folder(machine, &changes, LOADER_CONF, supplier->loader);
    if (level_zero)
        add_library_folder(machine, &changes, LEVEL_ZERO_CONF, level_zero->library);
    return changes;
}

struct change_list plan_registry(const struct machine *machine, const char *record_path,
                                 const struct wiring *before, const struct wiring *after,
                                 const struct wiring *kept)
{
    struct change_list changes = {0};
    const struct target *target = machine->target;
    const struct wired *supplier = wiring_supplier(after);
    const char *loader = path_join(machine->system_libraries, target->loader);
    struct strings wanted = wired_libraries(&after->drivers),
                   others = wired_libraries(&kept->drivers);
    struct wiring record = new_record(before, after);
    record.addons = (struct wired_list){0};
    /* The loader passes a value's name to Windows unchanged. With forward slashes in it, the
     * driver's imports are not found beside it, so the names use backslashes. */
    LIST_EACH (const struct wired, driver, &before->drivers)
        if (!str_listed(&wanted, wired_exposed(driver)) &&
            !str_listed(&others, wired_exposed(driver)))
            change_add(&changes, CHANGE_UNREGISTER, VENDORS_KEY,
                       target_path(target, wired_exposed(driver)));
    /* A graphics driver may have replaced our loader with its own, which then stays. */
    bool ours = wiring_supplier(before) && machine->owns_loader_file;
    if (ours && !supplier)
        change_add(&changes, CHANGE_REMOVE, loader, NULL);
    if (after->drivers.count)
        note_missing(machine, &record, VENDORS_KEY);
    else
        remove_created(&changes, CHANGE_REMOVE_KEY_IF_EMPTY, &record);

    plan_record(&changes, record_path, &record);
    if (supplier && (ours || !machine->has_loader_file))
        change_add(&changes, CHANGE_COPY, loader, supplier->loader);
    LIST_EACH (const struct wired, driver, &after->drivers)
        change_add(&changes, CHANGE_REGISTER, VENDORS_KEY,
                   target_path(target, wired_exposed(driver)));
    return changes;
}

void plan_system(const struct state *state, const struct wiring *after, struct plan *plan)
{
    const struct machine *machine = &state->machine;
    const struct wiring *before = state->system_torn ? &state->system_traces : &state->system;
    struct step *step = plan_step(plan, STEP_WIRE);
    step->system = true;
    step->store.writer.sudo = !machine->system_writable && machine->privilege == PRIVILEGE_SUDO;
    step->changes =
        machine->target->registration == REGISTER_REGISTRY
            ? plan_registry(machine, machine->system_record, before, after, &state->registered)
            : plan_etc(machine, before, after);
    plan_claim(plan, (struct claim){CLAIM_SYSTEM, path_parent(machine->system_record),
                                    LOCK_MODE_EXCLUSIVE, .create = true});
}
