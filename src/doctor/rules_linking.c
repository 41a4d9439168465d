#include "doctor/rules.h"

#include "base/path.h"
#include "doctor/experiment.h"
#include "host/libraries.h"
#include "host/search.h"
#include "os/library.h"
#include "os/proc.h"
#include "os/sys.h"

#include <string.h>

/* A fault in our model of the dynamic linker counts only if the real load failed too. */
static const struct link_fault *fault_of(const struct diagnosis *diagnosis,
                                         const struct finding *finding, unsigned kind)
{
    const struct entry *entry = finding->entry;
    if (entry ? entry->together.passed || entry->alone.passed : diagnosis->healthy)
        return NULL;
    LIST_EACH (const struct link_fault, fault,
               entry ? &entry->faults : &diagnosis->subject->process.faults)
        if (fault->kind == kind)
            return fault;
    return NULL;
}

static const char *needer_of(const struct link_fault *fault)
{
    return fault->needer ? linker_chain(fault->needer) : "the program";
}

/* Installing a runtime cannot repair the program's own libraries, so offer that only for a
 * driver. */
static const char *or_a_runtime(const struct finding *finding)
{
    return finding->entry ? OR "run `ocl-setup install`, whose runtimes suit this system" : "";
}

bool rule_architecture(const struct diagnosis *diagnosis, struct finding *finding)
{
    const struct link_fault *fault = fault_of(diagnosis, finding, LINK_FOREIGN);
    const char *ours = sys_target()->architecture;
    if (!fault)
        return false;
    if (!finding->entry && str_equal(fault->file, diagnosis->subject->program))
        return found(finding, fault->file, "%s is built for %s, and the runtimes here for %s",
                     sys_native_path(fault->file), fault->detail, ours) &&
               fixed_by(finding, "build it for %s", ours);
    /* Machines that run both kinds of program register both kinds of driver. */
    if (diagnosis->healthy)
        finding->severity = SEVERITY_NOTE;
    return found(finding, fault->file, "%s is built for %s, and the program for %s",
                 sys_native_path(fault->file), fault->detail, ours) &&
           fixed_by(finding, "install its build for %s%s", ours, or_a_runtime(finding));
}

bool rule_glibc(const struct diagnosis *diagnosis, struct finding *finding)
{
    const struct link_fault *fault = fault_of(diagnosis, finding, LINK_VERSION), *worst = NULL;
    const struct link_fault_list *faults =
        finding->entry ? &finding->entry->faults : &diagnosis->subject->process.faults;
    LIST_EACH (const struct link_fault, each, faults)
        if (fault && each->kind == LINK_VERSION && str_starts(each->name, "GLIBC_") &&
            (!worst || version_compare(each->name, worst->name) > 0))
            worst = each;
    return worst &&
           found(finding, worst->needer->path, "%s needs %s, and %s offers only %s",
                 needer_of(worst), worst->name, worst->file,
                 worst->detail ? worst->detail : "older versions") &&
           fixed_by(finding, "use a newer distribution%s", or_a_runtime(finding));
}

/* A library that the driver gets in place of the one that it would find by itself, or NULL. */
static const char *shadowing_library(const struct entry *entry, const char **shadowed)
{
    struct process fresh = {.home = path_parent(entry->library)};
    list_add(&fresh.env, sys_target()->library_variable);
    linker_open(&fresh, entry->library, NULL);
    LIST_EACH (const struct module, own, &fresh.modules) {
        const struct module *got = linker_loaded(&entry->process, own->name);
        *shadowed = own->path;
        if (got && !str_equal(got->real, own->real))
            return got->path;
    }
    return NULL;
}

/* The driver's own copy of a library that the program has loaded first, or NULL. */
static const char *own_copy(const struct entry *entry, const char *loaded)
{
    struct process fresh = {.home = path_parent(entry->library)};
    struct binary binary = {0};
    list_add(&fresh.env, sys_target()->library_variable);
    linker_open(&fresh, entry->library, NULL);
    library_read(loaded, &binary);
    const struct module *own =
        linker_loaded(&fresh, binary.soname ? binary.soname : path_name(loaded));
    return own && !str_equal(own->real, fs_resolve(loaded)) ? own->path : NULL;
}

/* False, with no fix set, if loading `own` in place of `other` does not help. */
static bool fixed_by_preloading(const struct diagnosis *diagnosis, struct finding *finding,
                                const char *own, const char *other)
{
    const char *earlier = proc_variable(&diagnosis->probe->env, "LD_PRELOAD");
    if (!own || sys_target()->library_search != SEARCH_LD_SO)
        return false;
    struct variation fixed = {finding->entry->library, .unloaded = str_split(other, "")};
    list_add(&fixed.env, earlier && *earlier ? str_format("LD_PRELOAD=%s:%s", own, earlier)
                                             : str_format("LD_PRELOAD=%s", own));
    return experiment_confirms(diagnosis, &fixed, finding->entry) &&
           fixed_by_variables(finding, fixed.env, true);
}

static const char *conflicting_library(const struct diagnosis *diagnosis, const struct entry *entry)
{
    /* Each library is listed after those that it needs. So the first is the cause, and the others
     * only load it. */
    struct strings found = experiment_libraries(diagnosis, experiment_start(diagnosis, entry));
    return found.count ? found.items[0] : NULL;
}

/* A library with no symbol versions can be too old too. That shows as an undefined symbol. */
static bool lacks_symbol(const struct diagnosis *diagnosis, struct finding *finding)
{
    const struct entry *entry = finding->entry;
    const struct trial *own = entry ? entry_own_trial(entry) : NULL;
    if (!own || !own->failure.fault || !strstr(own->failure.message, "undefined symbol"))
        return false;
    const char *other = conflicting_library(diagnosis, entry),
               *shadowed = other ? own_copy(entry, other) : NULL;
    if (other && !shadowed)
        return false;
    if (!other && !(other = shadowing_library(entry, &shadowed)))
        return found(finding, entry->library, "%s", advice_observed(entry, own)) &&
               fixed_by(finding, "%s", advice_reinstall(diagnosis, entry));
    return found(finding, other, "%s is loaded in place of %s, and %s", other, shadowed,
                 advice_observed(entry, own)) &&
           (fixed_by_preloading(diagnosis, finding, shadowed, other) ||
            fixed_by(finding, "update %s", other));
}

bool rule_library_conflict(const struct diagnosis *diagnosis, struct finding *finding)
{
    const struct entry *entry = finding->entry;
    const struct trial *own = entry_own_trial(entry);
    const char *library =
        own->passed || entry->faults.count ? NULL : conflicting_library(diagnosis, entry);
    if (!library)
        return false;
    (void)found(finding, library,
                "the driver works alone, but not once the program has loaded %s: %s",
                sys_native_path(library), advice_observed(entry, own));
    if (fixed_by_preloading(diagnosis, finding, own_copy(entry, library), library))
        return true;
    finding->tested = true;
    return fixed_by(finding, "build or run the program without %s", sys_native_path(library));
}

bool rule_version(const struct diagnosis *diagnosis, struct finding *finding)
{
    const struct link_fault *fault = fault_of(diagnosis, finding, LINK_VERSION);
    const struct entry *entry = finding->entry;
    if (!fault)
        return lacks_symbol(diagnosis, finding);
    bool cxx = entry && entry->faults_need_cxx;
    (void)found(finding, fault->file, "%s%s needs %s, and the loaded %s lacks it%s",
                cxx ? "in a C++ program, " : "", needer_of(fault), fault->name,
                sys_native_path(fault->file),
                fault->detail ? str_format(" (its newest is %s)", fault->detail) : "");
    /* On its own the driver may get a newer copy than the one that the program has loaded. */
    struct process fresh = {diagnosis->subject->process.env,
                            .home = diagnosis->subject->process.home};
    const struct module *own =
        entry && linker_open(&fresh, entry->library, NULL) && !fresh.faults.count
            ? linker_loaded(&fresh, path_name(fault->file))
            : NULL;
    if (own && fixed_by_preloading(diagnosis, finding, own->real, fault->file))
        return true;
    return fixed_by(finding, "update %s%s", path_name(fault->file), or_a_runtime(finding));
}

static bool report_missing(const struct diagnosis *diagnosis, struct finding *finding,
                           const char *name, const char *chain, const char *near)
{
    const char *copy = host_find_copy(diagnosis->probe->catalog, path_name(name), near,
                                      &diagnosis->subject->prefixes);
    (void)found(finding, name, "%s needs %s, which is not found; %s", chain, sys_native_path(name),
                copy ? str_format("there is a copy at %s", sys_native_path(copy))
                     : "no copy was found on this machine");
    const char *reinstall = advice_reinstall(diagnosis, finding->entry),
               *variable = sys_target()->library_variable;
    if (!copy || strchr(name, '/') || strstr(reinstall, "--verify"))
        return fixed_by(finding, "%s", reinstall);
    const char *now = proc_variable(&diagnosis->probe->env, variable);
    if (finding->entry)
        list_add(&finding->trial_env,
                 str_format("%s=%s%s%s", variable, sys_native_path(path_parent(copy)),
                            now ? sys_target()->list_separator : "", now ? now : ""));
    if (sys_target()->advice_syntax == SYNTAX_POWERSHELL)
        return fixed_by(finding, "$env:PATH += ';' + %s", advice_word(path_parent(copy)));
    return fixed_by(finding, "%s${%s:+:$%s}", advice_set(variable, path_parent(copy)), variable,
                    variable);
}

bool rule_dependency(const struct diagnosis *diagnosis, struct finding *finding)
{
    const struct link_fault *fault = fault_of(diagnosis, finding, LINK_DAMAGED);
    if (fault && (!finding->entry || !str_equal(fault->file, finding->entry->library)))
        return found(finding, fault->file, "%s needs %s, and the file found, %s, is %s",
                     needer_of(fault), fault->name, sys_native_path(fault->file),
                     fault->cut_short ? "cut short" : "not a library") &&
               fixed_by(finding, "%s", advice_reinstall(diagnosis, finding->entry));
    fault = fault_of(diagnosis, finding, LINK_MISSING);
    return fault && report_missing(diagnosis, finding, fault->name, needer_of(fault),
                                   fault->needer ? fault->needer->path : NULL);
}

bool rule_late_dependency(const struct diagnosis *diagnosis, struct finding *finding)
{
    const struct entry *entry = finding->entry;
    const struct trial *own = entry_own_trial(entry);
    const char *name = NULL, *opener = NULL;
    if (own->passed || entry->faults.count ||
        (!own->failure.fault && !entry_runtime(diagnosis, entry)) ||
        !experiment_late_library(diagnosis, entry, &name, &opener) ||
        experiment_driver_variables(diagnosis, entry).count)
        return false;
    if (strchr(name, '/') && fs_kind_followed(name) == FS_FILE)
        (void)(found(finding, name, "%s opens %s, which is damaged or cut short", opener, name) &&
               fixed_by(finding, "%s", advice_reinstall(diagnosis, entry)));
    else
        report_missing(diagnosis, finding, name, sys_native_path(opener), opener);
    struct variation with_copy = {entry->library, .env = finding->trial_env};
    if (with_copy.env.count &&
        !(finding->tested = experiment_confirms(diagnosis, &with_copy, entry))) {
        /* The copy did not help. On Linux, drop the finding, since ld.so also logs libraries that a
         * healthy driver misses. On Windows a declared import is really needed, but the driver may
         * look for it only in its own folder. */
        if (sys_target()->library_search != SEARCH_LOAD_LIBRARY)
            return false;
        finding->trial_env = (struct strings){0};
        finding->remedy = (struct remedy){0};
        (void)fixed_by(finding, "copy %s to %s", name, sys_native_path(path_parent(opener)));
    }
    finding->cause = str_format("%s\nAs a result, %s", finding->cause, advice_observed(entry, own));
    return true;
}
