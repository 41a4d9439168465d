#include "doctor/experiment.h"

#include "base/path.h"
#include "doctor/allowed.h"
#include "doctor/halve.h"
#include "doctor/repeats.h"
#include "host/cpu.h"
#include "host/cpu_target.h"
#include "os/conditions.h"
#include "os/fs.h"
#include "os/proc.h"
#include "os/sha256.h"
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

static struct strings without(const struct strings *all, const struct strings *gone)
{
    struct strings kept = {0};
    LIST_EACH (const char, item, all)
        if (!str_listed(gone, item))
            list_add(&kept, item);
    return kept;
}

/* Load the other loader first, so that the program's libraries bind to it. */
static void swap_loader(const struct subject *subject, const char *loader, struct probe *probe)
{
    struct strings first = str_split(loader, ""), own = str_split(subject->loader->path, "");
    if (subject->loader->binary.filter)
        list_add(&own, subject->loader->binary.filter);
    struct strings rest = without(&probe->preload, &own);
    probe->loader = loader;
    probe->preload = rest.count ? str_union(&first, &rest) : rest;
}

static void register_only(const char *library, struct probe *probe)
{
    const char *folder = str_format("%s/vendors-%.12s", probe->scratch, sha256_of_text(library));
    const char *line = str_format("%s\n", library);
    struct err e = {0};
    if (fs_make_folders(folder, &e))
        fs_write(path_join(folder, "trial.icd"), line, strlen(line), &e);
    list_add(&probe->env, sys_target()->registration == REGISTER_REGISTRY
                              ? str_format("OCL_ICD_FILENAMES=%s", sys_native_path(library))
                              : str_format("OCL_ICD_VENDORS=%s/", folder));
}

static struct probe varied(const struct diagnosis *diagnosis, const struct variation *variation)
{
    const struct probe *usual = variation->stack && (stack_is_python(variation->stack) ||
                                                     stack_is_compiled(variation->stack))
                                    ? diagnosis->interpreter
                                    : diagnosis->probe;
    struct probe probe = *usual;
    probe.env = (struct strings){0};
    list_extend(&probe.env, &usual->env);
    list_extend(&probe.env, &variation->env);
    probe.reset = variation->reset;
    probe.preload = without(&usual->preload, &variation->unloaded);
    probe.imports = without(&usual->imports, &variation->unloaded);
    probe.imports_last = variation->imports_last;
    probe.fresh_python_cache = variation->fresh_python_cache;
    probe.drivers = str_split(variation->beside, "");
    if (variation->driver)
        list_add(&probe.drivers, variation->driver);
    if (variation->loader)
        swap_loader(diagnosis->subject, variation->loader, &probe);
    if (variation->registered)
        register_only(variation->registered, &probe);
    return probe;
}

static struct trial run(const struct probe *probe, bool listing_suffices)
{
    struct listing listing;
    probe_list(probe, &listing);
    if (!listing.outcome.fault && !listing_suffices)
        probe_test(probe, &listing.devices);
    return trial_of(&listing);
}

struct trial experiment_run(const struct diagnosis *diagnosis, const struct variation *variation)
{
    struct probe probe = varied(diagnosis, variation);
    return run(&probe, variation->listing_suffices);
}

/* A device that fails only the lookup by type counts as working here. That fault has its own
 * finding, and must not hide a fix that works. */
static bool computes(const struct device *device)
{
    const struct test *failed = probe_failed_test(device);
    return !failed || failed->outcome.fault == FAULT_LOOKUP;
}

bool experiment_passes(const struct diagnosis *diagnosis, const struct variation *variation,
                       const struct entry *entry)
{
    struct probe probe = varied(diagnosis, variation);
    probe.timeout = probe.timeout < LONGEST_SEARCH_STEP ? probe.timeout : LONGEST_SEARCH_STEP;
    probe.skip_c = diagnosis->all.cxx;
    LIST_EACH (const struct entry, each, &diagnosis->entries)
        probe.skip_c |= each->alone.cxx;
    probe.skip_cxx = !probe.skip_c;
    if (variation->stack)
        return !stack_failed(probe_stack(&probe, variation->stack, NULL));
    struct trial trial = run(&probe, variation->listing_suffices);
    bool any = !entry || variation->driver || variation->registered;
    LIST_EACH (const struct device, device, &trial.listing.devices)
        if (!trial.listing.outcome.fault && computes(device) &&
            (any || str_listed(&entry->files, fs_resolve(device->platform->library))))
            return true;
    return false;
}

struct comparison {
    const struct diagnosis *diagnosis;
    const struct variation *before, *after;
    const struct entry *entry;
};

static bool passes_again(const void *context, bool changed)
{
    const struct comparison *comparison = context;
    return experiment_passes(comparison->diagnosis,
                             changed ? comparison->after : comparison->before, comparison->entry);
}

bool experiment_differs(const struct diagnosis *diagnosis, const struct variation *before,
                        const struct variation *after, const struct entry *entry)
{
    return repeats_agree(passes_again, &(struct comparison){diagnosis, before, after, entry},
                         REPEATS_OF_CHECK);
}

static const struct trial *failure_before(const struct diagnosis *diagnosis,
                                          const struct variation *fix, const struct entry *entry)
{
    LIST_EACH (const struct entry, each, &diagnosis->entries)
        if (fix->driver && str_equal(each->library, fix->driver))
            return entry_own_trial(each);
    return entry ? &entry->together : &diagnosis->all;
}

bool experiment_confirms(const struct diagnosis *diagnosis, const struct variation *fix,
                         const struct entry *entry)
{
    struct variation after = *fix, before = {fix->driver, .stack = fix->stack};
    after.listing_suffices = false;
    if (!experiment_passes(diagnosis, &after, entry))
        return false;
    /* Kernels have now run once. If the failure was that no device is listed, the repeats
     * skip them. */
    after.listing_suffices = before.listing_suffices =
        !failure_before(diagnosis, fix, entry)->listing.devices.count;
    return experiment_differs(diagnosis, &before, &after, entry);
}

struct variation experiment_start(const struct diagnosis *diagnosis, const struct entry *entry)
{
    const struct trial *failed = entry ? entry_own_trial(entry) : &diagnosis->all;
    return (struct variation){entry ? entry->library : NULL,
                              .listing_suffices = !failed->listing.devices.count};
}

struct search {
    const struct diagnosis *diagnosis;
    struct variation *variation;
    struct strings *varied; /* the field of `variation` that the search changes */
};

static bool passes_after(const void *context, const struct strings *changes)
{
    const struct search *search = context;
    *search->varied = *changes;
    return experiment_passes(search->diagnosis, search->variation, NULL);
}

static struct strings fewest(const struct search *search, const struct strings *changes)
{
    *search->varied = halve(passes_after, search, changes);
    return search->varied->count && experiment_confirms(search->diagnosis, search->variation, NULL)
               ? *search->varied
               : (struct strings){0};
}

struct strings experiment_variables(const struct diagnosis *diagnosis, struct variation start)
{
    const struct search search = {diagnosis, &start, &start.env};
    struct removable removable = allowed_to_remove(diagnosis, &diagnosis->probe->env);
    struct strings found = fewest(&search, &removable.settings);
    LIST_EACH (const char, name, &removable.paths) {
        struct strings one = str_split(name, "");
        if (!found.count)
            found = fewest(&search, &one);
    }
    return found;
}

struct strings experiment_conditions(const struct diagnosis *diagnosis, struct variation start)
{
    struct strings names = conditions_resettable();
    /* Run the kernels too: one limit may hide the device, and another break its kernels. */
    start.listing_suffices = false;
    return fewest(&(struct search){diagnosis, &start, &start.reset}, &names);
}

struct strings experiment_libraries(const struct diagnosis *diagnosis, struct variation start)
{
    struct strings loaded = {0};
    LIST_EACH (const char, name,
               start.stack ? &diagnosis->interpreter->imports : &diagnosis->probe->preload)
        if (!subject_is_loader_name(name))
            list_add(&loaded, name);
    return fewest(&(struct search){diagnosis, &start, &start.unloaded}, &loaded);
}

struct strings experiment_driver_variables(const struct diagnosis *diagnosis,
                                           const struct entry *entry)
{
    if (!entry->variables->known)
        *entry->variables = (struct memo){
            true, experiment_variables(diagnosis, experiment_start(diagnosis, entry))};
    return entry->variables->names;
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
        if (variables.count &&
            experiment_confirms(diagnosis, &(struct variation){entry->library, .env = variables},
                                entry))
            return variables;
    }
    return none;
}
