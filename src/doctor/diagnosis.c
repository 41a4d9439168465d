#include "doctor/diagnosis.h"

#include "base/path.h"
#include "doctor/experiment.h"
#include "host/search.h"
#include "like/layer.h"
#include "os/fs.h"
#include "os/sys.h"
#include "os/thread.h"

#include <string.h>

static const struct module *open_driver(const struct diagnosis *diagnosis, struct entry *entry,
                                        bool cxx)
{
    struct process process = linker_fork(&diagnosis->subject->process);
    if (cxx && !linker_open(&process, sys_target()->cxx_library, NULL))
        return NULL;
    size_t first = process.modules.count;
    const char *name =
        sys_target()->drive_letters ? str_replace(entry->meant, "\\", "/") : entry->meant;
    const struct module *driver = linker_open(&process, name, diagnosis->subject->loader);
    const char *behind = driver ? layer_read_driver(driver->path) : NULL;
    if (behind && !str_equal(behind, driver->path))
        linker_open(&process, behind, driver);
    for (size_t i = first; i < process.modules.count; i++)
        str_list_once(&entry->files, process.modules.items[i]->real);
    if (driver)
        str_list_once(&entry->files, driver->real);
    entry->process = process;
    entry->faults = process.faults;
    entry->faults_need_cxx = cxx && process.faults.count;
    return driver;
}

static void resolve(const struct diagnosis *diagnosis, struct entry *entry)
{
    if (!*entry->meant)
        return;
    const struct module *driver = open_driver(diagnosis, entry, false);
    if (driver) {
        entry->library = driver->path;
        if (!entry->faults.count && !diagnosis->subject->program)
            open_driver(diagnosis, entry, true);
        return;
    }
    const struct link_fault *fault = entry->faults.count ? entry->faults.items[0] : NULL;
    entry->library = fault ? fault->file : NULL;
    if (entry->library)
        return;
    entry->faults = (struct link_fault_list){0};
    if (strchr(entry->meant, '/'))
        entry->blocked = fs_blocked_part(entry->meant);
    if (!entry->blocked && (entry->read || !diagnosis->healthy))
        entry->nearby = host_find_copy(
            diagnosis->probe->catalog, path_name(str_replace(entry->meant, "\\", "/")),
            entry->kind == ENTRY_FILE ? entry->place : entry->meant, &diagnosis->subject->prefixes);
}

static bool owns(const struct entry *entry, const struct platform *platform)
{
    return str_listed(&entry->files, fs_resolve(platform->library));
}

static void assign_devices(const struct diagnosis *diagnosis, struct entry *entry)
{
    struct listing share = {0};
    LIST_EACH (const struct platform, platform, &diagnosis->all.listing.platforms)
        if (owns(entry, platform))
            list_add(&share.platforms, platform);
    LIST_EACH (struct device, device, &diagnosis->all.listing.devices)
        if (owns(entry, device->platform))
            list_add(&share.devices, device);
    entry->together = trial_of(&share);
}

/* There is no need to try a driver alone if it passed beside the others, or is the only one. */
static bool needs_own_trial(const struct diagnosis *diagnosis, const struct entry *entry)
{
    const struct listing *all = &diagnosis->all.listing;
    if (!entry->library || (entry->faults.count && !entry->faults_need_cxx))
        return false;
    if (all->outcome.fault)
        return true;
    if (entry->together.passed || (diagnosis->healthy && !entry->read))
        return false;
    size_t drivers = 0;
    LIST_EACH (const struct entry, other, &diagnosis->entries)
        drivers += other->read;
    return !entry_is_listed(entry) || drivers > 1;
}

struct task {
    const struct diagnosis *diagnosis;
    struct entry *entry;
};
LIST_TYPE(task_list, const struct task);

static void try_alone(void *item)
{
    struct task *task = item;
    struct entry *entry = task->entry;
    entry->alone = experiment_run(task->diagnosis, &(struct variation){.driver = entry->library});
    entry->tried_alone = true;
    /* A driver may hand out the platform of a library that it opens itself. */
    LIST_EACH (const struct platform, platform, &entry->alone.listing.platforms)
        str_list_once(&entry->files, fs_resolve(platform->library));
    assign_devices(task->diagnosis, entry);
}

/* Adds entries for platforms that no registration explains, such as the graphics drivers that
 * Windows reports to the loader. */
static void add_unregistered(struct diagnosis *diagnosis)
{
    LIST_EACH (const struct platform, platform, &diagnosis->all.listing.platforms) {
        bool known = false;
        LIST_EACH (const struct entry, entry, &diagnosis->entries)
            known |= entry->read && owns(entry, platform);
        if (known)
            continue;
        struct entry *entry = MEM_NEW(struct entry);
        *entry = (struct entry){ENTRY_UNKNOWN,     "the loader's own search",
                                platform->library, platform->library,
                                .read = true,      .library = platform->library};
        list_add(&entry->files, fs_resolve(platform->library));
        assign_devices(diagnosis, entry);
        list_add(&diagnosis->entries, entry);
    }
}

void diagnosis_gather(struct diagnosis *diagnosis, const struct listing *listing)
{
    const struct subject *subject = diagnosis->subject;
    if (subject->loader)
        diagnosis->loader = loader_describe(subject->loader, &subject->env);
    diagnosis->all = trial_of(listing);
    diagnosis_collect_entries(diagnosis);
    struct task_list tasks = {0};
    LIST_EACH (struct entry, entry, &diagnosis->entries) {
        resolve(diagnosis, entry);
        assign_devices(diagnosis, entry);
        struct task *task = MEM_NEW(struct task);
        *task = (struct task){diagnosis, entry};
        if (needs_own_trial(diagnosis, entry))
            list_add(&tasks, task);
    }
    thread_each(&tasks, 2, try_alone);
    add_unregistered(diagnosis);
    LIST_EACH (struct entry, entry, &diagnosis->entries)
        entry->variables = MEM_NEW(struct memo);
}
