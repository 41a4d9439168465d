#include "doctor/experiment.h"

#include "base/path.h"
#include "host/cpu.h"
#include "host/cpu_target.h"
#include "os/library.h"
#include "os/proc.h"
#include "os/sys.h"

#include <string.h>

/* A search runs the check up to a dozen times, so each run gets a shorter timeout than the user's.
 */
static const double LONGEST_SEARCH_STEP = 30;

struct trial trial_of(const struct listing *listing)
{
    struct trial trial = {*listing, .failure = listing->outcome};
    LIST_EACH (const struct device, device, &listing->devices) {
        const struct test *failed = probe_failed_test(device);
        trial.passed |= !failed && !listing->outcome.fault;
        if (failed && !trial.failure.fault) {
            trial.failure = failed->outcome;
            trial.device = device;
            trial.cxx = failed->cxx;
        }
    }
    return trial;
}

static struct probe changed(const struct diagnosis *diagnosis, const char *library,
                            const char *change)
{
    struct probe probe = *diagnosis->probe;
    probe.env = (struct strings){0};
    list_extend(&probe.env, &diagnosis->probe->env);
    if (change)
        list_add(&probe.env, change);
    if (library)
        list_add(&probe.drivers, library);
    return probe;
}

static struct trial run(const struct probe *probe)
{
    struct listing listing;
    probe_list(probe, &listing);
    if (!listing.outcome.fault)
        probe_test(probe, &listing.devices);
    return trial_of(&listing);
}

struct trial experiment_alone(const struct diagnosis *diagnosis, const char *library,
                              const char *beside, const char *change)
{
    struct probe probe = changed(diagnosis, beside, change);
    list_add(&probe.drivers, library);
    return run(&probe);
}

struct trial experiment_loader(const struct diagnosis *diagnosis, const char *loader,
                               const char *change)
{
    struct probe probe = changed(diagnosis, NULL, change);
    if (loader) {
        probe.loader = loader;
        probe.preload = (struct strings){0};
    }
    return run(&probe);
}

static struct strings joined(const struct strings *a, const struct strings *b)
{
    struct strings both = {0};
    list_extend(&both, a);
    list_extend(&both, b);
    return both;
}

struct search {
    const struct diagnosis *diagnosis;
    const char *library;
    bool listing_suffices; /* the fault is that no device is listed, so kernels need not be built */
};

/* A change is "NAME=value", or a name alone to do without that variable. */
static bool passes_after(const struct search *search, struct strings changes)
{
    struct probe probe = changed(search->diagnosis, search->library, NULL);
    list_extend(&probe.env, &changes);
    probe.timeout = probe.timeout < LONGEST_SEARCH_STEP ? probe.timeout : LONGEST_SEARCH_STEP;
    if (!search->listing_suffices)
        return run(&probe).passed;
    struct listing listing;
    probe_list(&probe, &listing);
    return trial_of(&listing).passed;
}

/* The check passes once `gone` and all of `suspects` are unset. Bisects the suspects down to those
 * that must be unset. */
static struct strings narrow(const struct search *search, const struct strings *gone,
                             const struct strings *suspects)
{
    if (suspects->count < 2)
        return *suspects;
    struct strings halves[2] = {{0}};
    for (size_t i = 0; i < suspects->count; i++)
        list_add(&halves[2 * i >= suspects->count], suspects->items[i]);
    for (size_t i = 0; i < 2; i++)
        if (passes_after(search, joined(gone, &halves[i])))
            return narrow(search, gone, &halves[i]);
    struct strings context = joined(gone, &halves[1]);
    struct strings first = narrow(search, &context, &halves[0]);
    context = joined(gone, &first);
    struct strings second = narrow(search, &context, &halves[1]);
    return joined(&first, &second);
}

static struct strings find_breaking_variables(const struct diagnosis *diagnosis,
                                              const char *library, const struct trial *failed)
{
    const struct search search = {diagnosis, library, !failed->listing.devices.count};
    /* A working set-up may depend on these, so they are suspected only if the rest are not. */
    struct strings useful = str_split("path home tmpdir ld_library_path ocl_icd_vendors "
                                      "ocl_icd_filenames opencl_vendor_path",
                                      " ");
    struct strings essential = str_split("systemroot windir temp tmp wine* =*", " ");
    struct strings current = sys_environment(), groups[2] = {{0}}, none = {0};
    struct strings variables = proc_environment(&current, &diagnosis->probe->env);
    LIST_EACH (const char, variable, &variables) {
        const char *name = str_before(variable, "=");
        if (*name && !str_glob_any(&essential, str_lower(name)))
            list_add(&groups[str_listed(&useful, str_lower(name))], name);
    }
    if (groups[0].count && passes_after(&search, groups[0]))
        return narrow(&search, &none, &groups[0]);
    LIST_EACH (const char, name, &groups[1])
        if (passes_after(&search, str_split(name, "")))
            return str_split(name, "");
    return none;
}

struct strings experiment_driver_variables(const struct diagnosis *diagnosis,
                                           const struct entry *entry)
{
    if (!entry->variables->known)
        *entry->variables = (struct memo){
            true, find_breaking_variables(diagnosis, entry->library, entry_own_trial(entry))};
    return entry->variables->names;
}

struct strings experiment_loader_variables(const struct diagnosis *diagnosis)
{
    return find_breaking_variables(diagnosis, NULL, &diagnosis->all);
}

static const struct runtime *runtime_with_cpu_targets(const struct diagnosis *diagnosis,
                                                      const struct device *device)
{
    LIST_EACH (const struct runtime, runtime, &diagnosis->probe->catalog->known)
        if (runtime->cpu_targets.count && str_equal(runtime->platform, device->platform->name))
            return runtime;
    return NULL;
}

struct strings experiment_cpu_target(const struct diagnosis *diagnosis, const struct entry *entry)
{
    const struct device *device = entry_own_trial(entry)->device;
    const struct runtime *runtime = device ? runtime_with_cpu_targets(diagnosis, device) : NULL;
    const struct search search = {diagnosis, entry->library, false};
    struct strings features = host_cpu().features;
    struct cpu_target_list targets = {0};
    struct strings none = {0};
    if (runtime && sys_target()->x86_instruction_sets)
        targets = cpu_targets_within(&features);
    LIST_EACH (const struct cpu_target, target, &targets) {
        struct strings variables = cpu_target_variables(target, runtime);
        LIST_EACH (const char, variable, &variables)
            if (proc_variable(&diagnosis->probe->env, str_before(variable, "=")))
                return none;
        if (variables.count && passes_after(&search, variables))
            return variables;
    }
    return none;
}

/* Healthy drivers look for these too, and work without them. */
static bool is_optional(const char *name)
{
    struct strings patterns =
        str_split("libtcm* libtbbbind* libirml* libiomp* libittnotify* libmemkind* "
                  "libcuda* libnvidia* libnvcu* libze_* libhsa* libdrm* libigc* "
                  "libigd* libva* libGL* libEGL* libnss* *hwloc_* *debug* *.json",
                  " ");
    return str_glob_any(&patterns, path_name(name));
}

/* ld.so logs "file=NAME [0];  needed by BY [0]", and then a link map if it has found the file. */
static bool traced_miss(const struct diagnosis *diagnosis, const char *library, const char **name,
                        const char **opener)
{
    struct probe probe = changed(diagnosis, library, "LD_DEBUG=files");
    probe.whole_log = true;
    struct trial trial = run(&probe);
    const char *log = trial.failure.log ? trial.failure.log : "";
    struct strings lines = str_split(log, "\n");
    LIST_EACH (const char, line, &lines) {
        const char *file = strstr(line, "file="), *end = file ? strstr(file, " [0];") : NULL;
        const char *by = end ? strstr(end, " by ") : NULL;
        if (!by || !str_ends(by, " [0]"))
            continue;
        *name = str_slice(file + strlen("file="), (size_t)(end - file) - strlen("file="));
        *opener = str_slice(by + strlen(" by "), strlen(by) - strlen(" by  [0]"));
        /* A driver may try one library in several places. */
        const char *found = str_format("%s [0];  generating link map", path_name(*name));
        const char *again = str_format("%s [0]; direct_opencount", path_name(*name));
        if (!strstr(log, found) && !strstr(log, again) && !is_optional(*name) &&
            !library_is_native(*name))
            return true;
    }
    return false;
}

/* Windows has no such log, but a library declares the imports that it delays. */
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
               : traced_miss(diagnosis, entry->library, name, opener);
}
