#include "doctor/exam.h"

#include "base/path.h"
#include "doctor/experiment.h"
#include "host/search.h"
#include "os/fs.h"
#include "os/sys.h"
#include "os/thread.h"

#include <string.h>

static const struct module *open_driver(const struct exam *exam, struct entry *entry, bool cxx)
{
    struct process process = linker_fork(&exam->subject->process);
    if (cxx && !linker_open(&process, sys_is("windows") ? "msvcp140.dll" : "libstdc++.so.6", NULL))
        return NULL;
    size_t first = process.modules.count;
    const char *name = sys_is("windows") ? str_replace(entry->meant, "\\", "/") : entry->meant;
    const struct module *driver = linker_open(&process, name, exam->subject->loader);
    for (size_t i = first; i < process.modules.count; i++)
        str_list_once(&entry->files, ((const struct module *)process.modules.items[i])->real);
    if (driver)
        str_list_once(&entry->files, driver->real);
    entry->process = process;
    entry->faults = process.faults;
    entry->faults_need_cxx = cxx && process.faults.count;
    return driver;
}

static void resolve(const struct exam *exam, struct entry *entry)
{
    if (!*entry->meant)
        return;
    const struct module *driver = open_driver(exam, entry, false);
    if (driver) {
        entry->library = driver->path;
        if (!entry->faults.count && !exam->subject->program)
            open_driver(exam, entry, true);
        return;
    }
    const struct link_fault *fault = entry->faults.count ? entry->faults.items[0] : NULL;
    entry->library = fault ? fault->file : NULL;
    if (entry->library)
        return;
    entry->faults = (struct list){0};
    if (strchr(entry->meant, '/'))
        entry->blocked = fs_blocked_part(entry->meant);
    if (!entry->blocked && (entry->read || !exam->healthy))
        entry->nearby = host_find_copy(path_name(str_replace(entry->meant, "\\", "/")),
                                       entry->kind == ENTRY_FILE ? entry->place : entry->meant,
                                       &exam->subject->prefixes);
}

static bool owns(const struct entry *entry, const struct platform *platform)
{
    return str_listed(&entry->files, fs_resolve(platform->library));
}

static void take_share(const struct exam *exam, struct entry *entry)
{
    struct listing share = {0};
    LIST_EACH (const struct platform, platform, &exam->all.listing.platforms)
        if (owns(entry, platform))
            list_add(&share.platforms, platform);
    LIST_EACH (const struct device, device, &exam->all.listing.devices)
        if (owns(entry, device->platform))
            list_add(&share.devices, device);
    entry->together = trial_of(&share);
}

/* A driver that passes beside the others passes alone, and an only driver is alone already. */
static bool needs_own_trial(const struct exam *exam, const struct entry *entry)
{
    const struct listing *all = &exam->all.listing;
    if (!entry->library || (entry->faults.count && !entry->faults_need_cxx))
        return false;
    if (all->outcome.fault)
        return true;
    if (entry->together.passed || (exam->healthy && !entry->read))
        return false;
    size_t drivers = 0;
    LIST_EACH (const struct entry, other, &exam->entries)
        drivers += other->read;
    return !entry_is_listed(entry) || drivers > 1;
}

struct errand {
    const struct exam *exam;
    struct entry *entry;
};

static void try_alone(void *item)
{
    struct errand *errand = item;
    struct entry *entry = errand->entry;
    entry->alone = experiment_alone(errand->exam, entry->library, NULL, NULL);
    entry->tried_alone = true;
    /* A driver may hand out the platform of a library that it opens itself. */
    LIST_EACH (const struct platform, platform, &entry->alone.listing.platforms)
        str_list_once(&entry->files, fs_resolve(platform->library));
    take_share(errand->exam, entry);
}

/* Such as the graphics drivers that Windows reports to the loader. */
static void add_unregistered(struct exam *exam)
{
    LIST_EACH (const struct platform, platform, &exam->all.listing.platforms) {
        bool known = false;
        LIST_EACH (const struct entry, entry, &exam->entries)
            known |= entry->read && owns(entry, platform);
        if (known)
            continue;
        struct entry *entry = MEM_NEW(struct entry);
        *entry = (struct entry){ENTRY_UNKNOWN,     "the loader's own search",
                                platform->library, platform->library,
                                .read = true,      .library = platform->library};
        list_add(&entry->files, fs_resolve(platform->library));
        take_share(exam, entry);
        list_add(&exam->entries, entry);
    }
}

void exam_take(struct exam *exam, const struct listing *listing)
{
    const struct subject *subject = exam->subject;
    if (subject->loader)
        exam->loader = loader_describe(subject->loader, &subject->env);
    exam->all = trial_of(listing);
    exam_collect_entries(exam);
    struct list errands = {0};
    LIST_EACH (struct entry, entry, &exam->entries) {
        resolve(exam, entry);
        take_share(exam, entry);
        struct errand *errand = MEM_NEW(struct errand);
        *errand = (struct errand){exam, entry};
        if (needs_own_trial(exam, entry))
            list_add(&errands, errand);
    }
    thread_each(&errands, 2, try_alone);
    add_unregistered(exam);
    LIST_EACH (struct entry, entry, &exam->entries)
        entry->variables = MEM_NEW(struct memo);
}
