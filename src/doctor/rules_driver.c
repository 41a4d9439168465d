#include "doctor/rules.h"

#include "base/path.h"
#include "doctor/experiment.h"
#include "host/cpu.h"
#include "os/fs.h"
#include "os/proc.h"
#include "os/sys.h"
#include "probe/caches.h"

#include <string.h>

/* The entry's own trial if that ended in a fault, or else NULL. */
static const struct trial *failed(const struct finding *finding)
{
    const struct trial *own = entry_own_trial(finding->entry);
    return own->failure.fault && (!own->passed || own->device) ? own : NULL;
}

static bool mentions(const struct trial *trial, const char *text)
{
    return strstr(trial->failure.message, text) || strstr(trial->failure.log, text);
}

/* A runtime older than the CPU may guess the instruction set wrongly, and work once it is told. If
 * so, that is the first fix, and `fix` is the alternative. `doctor --fix` does not record the
 * variables, since a root may move to another CPU. */
static bool fixed_by_target_or(const struct diagnosis *diagnosis, struct finding *finding,
                               const char *fix)
{
    struct strings variables = experiment_cpu_target(diagnosis, finding->entry);
    if (!variables.count)
        return fixed_by(finding, "%s", fix);
    fixed_by_variables(finding, variables, true);
    finding->cause =
        str_format("%s\nIt works when told which instruction set to compile for, with %s",
                   finding->cause, str_join(&variables, " and "));
    return fixed_by(finding, "%s; in CI, set that for the whole job" OR "%s", finding->fix, fix);
}

/* Reports what was seen. If unsetting or setting a variable makes the driver work, that is the fix.
 */
static bool symptom(const struct diagnosis *diagnosis, struct finding *finding, const char *fix)
{
    const struct entry *entry = finding->entry;
    const struct trial *own = entry_own_trial(entry);
    struct strings names = {0};
    bool searchable = own->failure.fault != FAULT_HANG && !own->passed;
    if (diagnosis->thorough && searchable)
        names = experiment_driver_variables(diagnosis, entry);
    (void)found(finding, entry->library, "%s", advice_observed(entry, own));
    if (!names.count)
        return searchable ? fixed_by_target_or(diagnosis, finding, fix)
                          : fixed_by(finding, "%s", fix);
    finding->cause =
        str_format("%s\nIt works without %s", finding->cause, advice_variables(diagnosis, &names));
    return fixed_by_variables(finding, names, true);
}

static bool all_pass(const struct trial *trial)
{
    return trial->passed && !trial->failure.fault;
}

bool rule_clash(const struct diagnosis *diagnosis, struct finding *finding)
{
    const struct entry *entry = finding->entry;
    if (!entry->read || !all_pass(&entry->alone) ||
        (entry->together.passed && !diagnosis->all.listing.outcome.fault))
        return false;
    LIST_EACH (const struct entry, other, &diagnosis->entries) {
        if (!other->read || !other->library || str_equal(other->library, entry->library) ||
            !all_pass(entry_own_trial(other)))
            continue;
        struct variation together = {entry->library, .beside = other->library};
        struct trial both = experiment_run(diagnosis, &together);
        if (!both.failure.fault) {
            together = (struct variation){other->library, .beside = entry->library};
            both = experiment_run(diagnosis, &together);
        }
        if (!both.failure.fault)
            continue;
        together.listing_suffices = !both.listing.devices.count;
        const struct variation alone = {together.driver,
                                        .listing_suffices = together.listing_suffices};
        struct strings pair = {0};
        list_add(&pair, sys_native_path(entry->library));
        list_add(&pair, sys_native_path(other->library));
        str_sort(&pair);
        finding->subject = str_join(&pair, " and ");
        finding->tested = experiment_differs(diagnosis, &together, &alone, NULL);
        finding->cause =
            str_format("%s each work alone, but not in one process: %s%s%s", finding->subject,
                       both.failure.message, *both.failure.log ? "\n" : "", both.failure.log);
        return fixed_by(finding,
                        "give each program one driver, with `ocl-setup run RUNTIME -- COMMAND`" OR
                        "keep one: `ocl-setup uninstall RUNTIME` removes one of ours, and an "
                        "install with --only hides all other drivers");
    }
    return false;
}

static bool cache_is_unusable(const struct diagnosis *diagnosis, const struct runtime *runtime,
                              struct finding *finding)
{
    const struct entry *entry = finding->entry;
    const struct kernel_cache *cache = &runtime->kernel_cache;
    const char *variable = NULL, *folder = caches_folder(cache, &diagnosis->probe->env, &variable);
    if (!folder || fs_holds_programs(folder))
        return false;
    const char *trial_cache = str_format("%s=%s", cache->variable, diagnosis->probe->scratch);
    if (!experiment_confirms(diagnosis,
                             &(struct variation){entry->library, .env = str_split(trial_cache, "")},
                             entry))
        return false;
    const char *spare = str_format("%s/%s-cache", sys_place(PLACE_SPARE_ROOT), runtime->name);
    if (!fs_unsafe_part(spare) && fs_holds_programs(spare))
        finding->remedy =
            (struct remedy){REMEDY_VARIABLE, spare, str_format("%s=%s", cache->variable, spare)};
    return found(finding, folder, "%s cannot %s its kernel cache %s%s, so %s", runtime->title,
                 fs_can_write(folder) ? "load programs from" : "write", folder,
                 variable ? str_format(", which %s chose", variable) : "",
                 advice_observed(entry, entry_own_trial(entry))) &&
           fixed_by_variables(finding, str_split(str_format("%s=%s", cache->variable, spare), ""),
                              true);
}

/* The experiment shows whose cache it is, so the driver need not be recognised. */
bool rule_kernel_cache(const struct diagnosis *diagnosis, struct finding *finding)
{
    if (entry_own_trial(finding->entry)->passed || finding->entry->faults.count)
        return false;
    LIST_EACH (const struct runtime, runtime, &diagnosis->probe->catalog->known)
        if (cache_is_unusable(diagnosis, runtime, finding))
            return true;
    return false;
}

bool rule_not_enabled(const struct diagnosis *diagnosis, struct finding *finding)
{
    static const char ENABLE[] = "RUSTICL_ENABLE=llvmpipe";
    const struct entry *entry = finding->entry;
    const struct listing *listing = &entry_own_trial(entry)->listing;
    const struct platform *platform = listing->platforms.count ? listing->platforms.items[0] : NULL;
    if (!platform || !str_equal(platform->name, "rusticl") || listing->devices.count)
        return false;
    if (diagnosis->healthy)
        finding->severity = SEVERITY_NOTE;
    else if ((finding->tested = experiment_confirms(
                  diagnosis, &(struct variation){entry->library, .env = str_split(ENABLE, "")},
                  entry)))
        finding->remedy = (struct remedy){REMEDY_VARIABLE, .value = ENABLE};
    return found(finding, "RUSTICL_ENABLE",
                 "Mesa's rusticl (%s) shows only the devices that RUSTICL_ENABLE names, and that "
                 "variable names no device on this machine",
                 entry->library) &&
           fixed_by(finding, "export %s", ENABLE);
}

/* Search every entry of this name. A stored catalogue may list the runtime without this trait,
 * ahead of the built-in entry. */
static const char *unfit_characters(const struct diagnosis *diagnosis, const char *name)
{
    LIST_EACH (const struct runtime, runtime, &diagnosis->probe->catalog->known)
        if (str_equal(runtime->name, name) && runtime->unfit_characters)
            return runtime->unfit_characters;
    return "";
}

bool rule_path(const struct diagnosis *diagnosis, struct finding *finding)
{
    const struct entry *entry = finding->entry;
    const struct trial *trial = failed(finding);
    const struct runtime *runtime = entry_runtime(diagnosis, entry);
    if (!runtime || !trial || !trial->device || sys_target()->ansi_driver_paths)
        return false;
    const char *folder = path_parent(fs_resolve(trial->device->platform->library));
    const char *at = strpbrk(folder, unfit_characters(diagnosis, runtime->name));
    return at &&
           found(finding, folder,
                 "this runtime does not work below a path with %s, such as %s, even "
                 "through a link: %s",
                 *at == '"'           ? "a quote"
                 : strchr(" \t", *at) ? "a space"
                                      : str_format("'%c'", *at),
                 folder, advice_observed(entry, trial)) &&
           fixed_by(finding,
                    "install it under another path" OR
                    "run `ocl-setup install %s`, which picks one",
                    runtime->name);
}

bool rule_cpu(const struct diagnosis *diagnosis, struct finding *finding)
{
    static const char *const SIGNS[] = {"(signal 4,", "0xc000001d", "unknown target CPU",
                                        "not a recognized processor", "nsupported CPU"};
    const struct trial *trial = failed(finding);
    bool seen = false;
    for (size_t i = 0; trial && i < COUNT(SIGNS); i++)
        seen |= mentions(trial, SIGNS[i]);
    /* A trap in any broken driver also raises SIGILL. So a crash before there is a device points to
     * the CPU only in a runtime that we know. */
    if (!seen || (!trial->device && trial->failure.fault == FAULT_CRASH &&
                  !entry_runtime(diagnosis, finding->entry)))
        return false;
    symptom(diagnosis, finding, advice_other_runtime(diagnosis, finding->entry));
    finding->cause =
        str_format("this runtime%s does not support this CPU (%s): %s",
                   trial->device ? str_format(", version %s,", trial->device->driver_version) : "",
                   host_cpu().model, finding->cause);
    return true;
}

/* The file in a linker's "cannot find crti.o: No such file" or "cannot find -lm". */
static const char *missing_at_link(const struct trial *trial)
{
    static const char MARK[] = "cannot find ";
    const char *at = strstr(trial->failure.log, MARK);
    at = at ? at : strstr(trial->failure.message, MARK);
    return at ? str_slice(at + strlen(MARK), strcspn(at + strlen(MARK), ": \n")) : NULL;
}

bool rule_linker(const struct diagnosis *diagnosis, struct finding *finding)
{
    const struct entry *entry = finding->entry;
    const struct runtime *runtime = entry_runtime(diagnosis, entry);
    const struct trial *trial = failed(finding);
    if (!trial || !trial->device || !runtime || !str_equal(runtime->name, "pocl"))
        return false;
    const char *file = missing_at_link(trial);
    if (!file && !mentions(trial, "link") &&
        (trial->failure.fault != FAULT_ZEROS || proc_find("ld")))
        return false;
    const char *packages =
        !file                                                                       ? "binutils"
        : strstr(file, "gcc") || strstr(file, "crtbegin") || strstr(file, "crtend") ? "gcc"
                                                                                    : "libc6-dev";
    return found(finding, file ? file : "ld",
                 "PoCL links each kernel, and finds no %s, which is in "
                 "the package %s: %s",
                 file ? file : "linker (ld)", packages, advice_observed(entry, trial)) &&
           fixed_by(finding,
                    "run `sudo apt-get install %s`" OR "run `ocl-setup install pocl --verify` for "
                    "a PoCL that brings its own linker",
                    packages);
}

static const char *workaround(const struct diagnosis *diagnosis, const struct entry *entry)
{
    bool neighbour =
        diagnosis->wanted && !path_within(fs_resolve(entry->library), diagnosis->wanted);
    LIST_EACH (const struct entry, other, &diagnosis->entries)
        neighbour |= other->read && entry_own_trial(other)->passed;
    if (!neighbour)
        return advice_other_runtime(diagnosis, entry);
    if (sys_target()->registration == REGISTER_REGISTRY)
        return str_format(
            "update that driver, or disable it: reg add %s /v %s /t REG_DWORD /d 1 /f",
            entry->place, advice_word(entry->library));
    return "update or remove that driver" OR "hide it with `ocl-setup install --only`";
}

bool rule_lookup(const struct diagnosis *diagnosis, struct finding *finding)
{
    const struct entry *entry = finding->entry;
    const struct trial *trial = failed(finding);
    if (!trial || trial->failure.fault != FAULT_LOOKUP)
        return false;
    const struct runtime *runtime = entry_runtime(diagnosis, entry);
    const char *fix = advice_other_runtime(diagnosis, entry);
    /* The rusticl that we install has a wrapper that answers these requests. */
    if (runtime && str_equal(runtime->name, "rusticl"))
        fix = str_format("run `ocl-setup install rusticl`" OR "%s", fix);
    return found(finding, entry->library,
                 "the device computes, but a program that asks for it by type does not get it: %s",
                 advice_observed(entry, trial)) &&
           fixed_by(finding, "%s", fix);
}

bool rule_crashes(const struct diagnosis *diagnosis, struct finding *finding)
{
    const struct trial *trial = failed(finding);
    return trial && trial->failure.fault == FAULT_CRASH &&
           symptom(diagnosis, finding, workaround(diagnosis, finding->entry));
}

bool rule_hangs(const struct diagnosis *diagnosis, struct finding *finding)
{
    const struct trial *trial = failed(finding);
    return trial && trial->failure.fault == FAULT_HANG &&
           symptom(diagnosis, finding,
                   str_format("on a slow machine raise --timeout" OR "%s",
                              workaround(diagnosis, finding->entry)));
}

bool rule_wrong_results(const struct diagnosis *diagnosis, struct finding *finding)
{
    const struct trial *trial = failed(finding);
    if (!trial || (trial->failure.fault != FAULT_WRONG && trial->failure.fault != FAULT_ZEROS))
        return false;
    symptom(diagnosis, finding, workaround(diagnosis, finding->entry));
    finding->any_runtime = diagnosis->only_first_is_wrong && finding->severity == SEVERITY_ERROR;
    if (finding->any_runtime)
        finding->cause =
            str_format("%s\nIt is listed first, so a program that takes the first device gets it",
                       finding->cause);
    return true;
}

bool rule_variable_breaks_driver(const struct diagnosis *diagnosis, struct finding *finding)
{
    const struct entry *entry = finding->entry;
    const struct trial *own = entry_own_trial(entry);
    if (diagnosis->healthy || own->passed || entry->faults.count)
        return false;
    struct strings names = experiment_driver_variables(diagnosis, entry);
    return names.count &&
           found(finding, str_join(&names, ", "), "with %s, %s\nIt works without that",
                 advice_variables(diagnosis, &names), advice_observed(entry, own)) &&
           fixed_by_variables(finding, names, true);
}

/* A GPU's driver that has no device is not a fault: the machine just has no GPU. */
bool rule_driver_fails(const struct diagnosis *diagnosis, struct finding *finding)
{
    const struct entry *entry = finding->entry;
    const struct trial *own = entry_own_trial(entry);
    if (entry->faults.count && !own->passed && !entry->faults_need_cxx)
        return found(finding, entry->library, "%s is %s (%llu bytes)",
                     sys_native_path(entry->library),
                     entry->faults.items[0]->cut_short ? "cut short" : "not a shared library",
                     (unsigned long long)fs_size(entry->library)) &&
               fixed_by(finding, "%s", advice_reinstall(diagnosis, entry));
    if (!failed(finding) && entry->together.failure.fault)
        own = &entry->together;
    else if (!failed(finding) && (own->passed || !entry_runtime(diagnosis, entry)))
        return false;
    return found(finding, entry->library, "%s", advice_observed(entry, own)) &&
           fixed_by(finding, "%s",
                    own->device ? workaround(diagnosis, entry)
                                : advice_reinstall(diagnosis, entry));
}
