/* Finds a missing or damaged library that a driver opens only at run time. */
#include "base/path.h"
#include "doctor/experiment.h"
#include "os/library.h"

#include <string.h>

/* Healthy drivers look for these too, and work without them. */
static bool is_optional(const char *name)
{
    struct strings patterns = str_split(
        "libtcm* libtbbbind* libirml* libiomp* libittnotify* libmemkind* "
        "libcuda* libnvidia* libnvcu* libze_* libhsa* libdrm* libigc* "
        "libigd* libva* libGL* libEGL* libnss* *hwloc_* *debug* *.json "
        "*-devices-cuda* *-devices-level0* *-devices-remote* *-devices-almaif* *-devices-tbb* "
        "*-devices-vulkan* *-devices-proxy* *-devices-hsa*",
        " ");
    return str_glob_any(&patterns, path_name(name));
}

static const char *damaged_file(const struct entry *entry, const char *name, const char *opener)
{
    struct process process = linker_fork(&entry->process);
    const struct module *by = linker_open(&process, opener, NULL);
    linker_open(&process, name, by);
    LIST_EACH (const struct link_fault, fault, &process.faults)
        if (fault->kind == LINK_DAMAGED)
            return fault->file;
    return NULL;
}

/* ld.so logs "file=NAME [0];  needed by BY [0]", and then a link map if it has found the file. */
static bool traced_miss(const struct diagnosis *diagnosis, const struct entry *entry,
                        const char **name, const char **opener)
{
    struct probe probe = *diagnosis->probe;
    struct diagnosis traced = *diagnosis;
    probe.whole_log = true;
    traced.probe = &probe;
    struct trial trial = experiment_run(
        &traced, &(struct variation){entry->library, .env = str_split("LD_DEBUG=files", "")});
    const char *log = trial.failure.log ? trial.failure.log : "";
    struct strings lines = str_split(log, "\n");
    LIST_EACH (const char, line, &lines) {
        const char *file = strstr(line, "file="), *end = file ? strstr(file, " [0];") : NULL;
        const char *by = end ? strstr(end, " by ") : NULL;
        if (!by || !str_ends(by, " [0]"))
            continue;
        *name = str_slice(file + strlen("file="), (size_t)(end - file) - strlen("file="));
        *opener = str_slice(by + strlen(" by "), strlen(by) - strlen(" by  [0]"));
        const char *damaged = damaged_file(entry, *name, *opener);
        if (damaged) {
            *name = damaged;
            return true;
        }
        /* A driver may try one library in several places. */
        const char *found = str_format("%s [0];  generating link map", path_name(*name));
        const char *again = str_format("%s [0]; direct_opencount", path_name(*name));
        if (!strstr(log, found) && !strstr(log, again) && !is_optional(*name) &&
            !library_is_native(*name))
            return true;
    }
    return false;
}

/* Windows has no such log, but a library declares its delay-loaded imports. */
static bool delayed_miss(const struct diagnosis *diagnosis, const struct entry *entry,
                         const char **name, const char **opener)
{
    struct process process = linker_fork(&diagnosis->subject->process);
    const struct module *driver = linker_open(&process, entry->library, NULL);
    if (!driver)
        return false;
    LIST_EACH (const char, delayed, &driver->binary.delayed)
        linker_open(&process, delayed, driver);
    LIST_EACH (const struct link_fault, fault, &process.faults) {
        if (fault->kind != LINK_MISSING || !fault->needer)
            continue;
        *name = fault->name;
        *opener = fault->needer->path;
        return true;
    }
    return false;
}

bool experiment_late_library(const struct diagnosis *diagnosis, const struct entry *entry,
                             const char **name, const char **opener)
{
    return sys_target()->library_search == SEARCH_LOAD_LIBRARY
               ? delayed_miss(diagnosis, entry, name, opener)
               : traced_miss(diagnosis, entry, name, opener);
}
