#include "doctor/rules.h"

#include "base/path.h"
#include "doctor/command.h"
#include "doctor/experiment.h"

/* Of the rules in one group, only the first that applies to an entry is reported. */
enum group {
    MACHINE,
    PROGRAM,      /* what the program itself links to */
    REGISTRATION, /* the entry's own text */
    DISCOVERY,    /* whether the loader reads it */
    DRIVER,
    ABSENCE,     /* there is no driver to blame */
    HAZARD,      /* each applies whether or not the check has passed */
    LAST_RESORT, /* only when nothing else explains a failure */
    GROUPS
};

/* In the order in which findings of one severity are reported. */
static const struct row {
    const char *id;
    enum group group;
    enum link link;
    rule *applies;
} RULES[] = {
    {"musl-host", PROGRAM, AT_PROGRAM, rule_musl_host},
    {"python-dll-directory", PROGRAM, AT_PROGRAM, rule_dll_directory},
    {"loader-missing", PROGRAM, AT_LOADER, rule_loader_missing},
    {"dependency-version-mismatch", PROGRAM, AT_PROGRAM, rule_library_path},
    {"sycl-version-mismatch", PROGRAM, AT_PROGRAM, rule_dpctl_runtime},
    {"architecture-mismatch", PROGRAM, AT_PROGRAM, rule_architecture},
    {"glibc-too-old", PROGRAM, AT_PROGRAM, rule_glibc},
    {"dependency-version-mismatch", PROGRAM, AT_PROGRAM, rule_version},
    {"dependency-missing", PROGRAM, AT_PROGRAM, rule_dependency},

    {"env-not-inherited", PROGRAM, AT_PROGRAM, rule_dropped_variables},
    {"vendors-dir-missing", PROGRAM, AT_LOADER, rule_vendors_missing},
    {"icd-unreadable", REGISTRATION, AT_ENTRY, rule_unreadable},
    {"icd-bad-bytes", REGISTRATION, AT_ENTRY, rule_bad_bytes},
    {"registry-value-wrong", REGISTRATION, AT_ENTRY, rule_registry_value},
    {"icd-path-dangling", REGISTRATION, AT_LIBRARY, rule_dangling},
    {"icd-duplicate", REGISTRATION, AT_ENTRY, rule_duplicate},

    {"windows-elevated-env-ignored", DISCOVERY, AT_ENTRY, rule_elevated},
    {"loader-env-dialect", DISCOVERY, AT_ENTRY, rule_dialect},
    {"env-not-inherited", DISCOVERY, AT_ENTRY, rule_not_inherited},
    {"icd-bad-name", DISCOVERY, AT_ENTRY, rule_bad_name},
    {"vendors-dir-mismatch", DISCOVERY, AT_ENTRY, rule_other_folder},
    {"loader-shadowed", MACHINE, AT_LOADER, rule_loader_shadowed},

    {"device-type-not-found", DRIVER, AT_DEVICE, rule_lookup},
    {"mount-noexec", DRIVER, AT_LIBRARY, rule_noexec},
    {"resource-limit", DRIVER, AT_DEVICE, rule_limit},
    {"architecture-mismatch", DRIVER, AT_LIBRARY, rule_architecture},
    {"glibc-too-old", DRIVER, AT_LIBRARY, rule_glibc},
    {"dependency-version-mismatch", DRIVER, AT_LIBRARY, rule_version},
    {"dependency-missing", DRIVER, AT_LIBRARY, rule_dependency},
    {"library-conflict", DRIVER, AT_LIBRARY, rule_library_conflict},
    {"llvm-clash", DRIVER, AT_LIBRARY, rule_clash},
    {"kernel-cache-unusable", DRIVER, AT_DEVICE, rule_kernel_cache},
    {"rusticl-not-enabled", DRIVER, AT_DEVICE, rule_not_enabled},
    {"path-unsupported", DRIVER, AT_LIBRARY, rule_path},
    {"runtime-damaged", DRIVER, AT_LIBRARY, rule_tree_damaged},
    {"resource-limit", DRIVER, AT_DEVICE, rule_hard_limit},
    {"cpu-unsupported", DRIVER, AT_DEVICE, rule_cpu},
    {"linker-missing", DRIVER, AT_DEVICE, rule_linker},
    {"icd-hangs", DRIVER, AT_LIBRARY, rule_hangs},
    {"wrong-results", DRIVER, AT_DEVICE, rule_wrong_results},
    {"dependency-missing", DRIVER, AT_LIBRARY, rule_late_dependency},
    {"runtime-damaged", DRIVER, AT_LIBRARY, rule_tree_incomplete},
    {"icd-crashes", DRIVER, AT_LIBRARY, rule_crashes},
    {"variable-breaks-opencl", DRIVER, AT_DEVICE, rule_variable_breaks_driver},
    {"driver-fails", DRIVER, AT_LIBRARY, rule_driver_fails},

    {"driver-unregistered", ABSENCE, AT_LOADER, rule_unregistered},
    {"no-runtime", ABSENCE, AT_LOADER, rule_no_runtime},
    {"device-selector-filter", MACHINE, AT_PROGRAM, rule_selector},
    {"host-headers-missing", MACHINE, AT_PROGRAM, rule_host_headers},
    {"sycl-adapter-missing", MACHINE, AT_PROGRAM, rule_adapter},
    {"sycl-version-mismatch", MACHINE, AT_PROGRAM, rule_mismatch},
    {"unversioned-soname", MACHINE, AT_PROGRAM, rule_unversioned},
    {"wheel-symlink-copies", MACHINE, AT_PROGRAM, rule_copies},
    {"level-zero-device-missing", MACHINE, AT_PROGRAM, rule_level_zero_device},
    {"level-zero-no-driver", MACHINE, AT_PROGRAM, rule_level_zero_driver},

    {"kernel-cache-damaged", HAZARD, AT_PROGRAM, rule_cache_damaged},
    {"resource-limit", HAZARD, AT_PROGRAM, rule_thread_stack},
    {"signal-handlers-replaced", HAZARD, AT_PROGRAM, rule_signals},
    {"offload-on-host", HAZARD, AT_PROGRAM, rule_offload},

    {"resource-limit", LAST_RESORT, AT_PROGRAM, rule_limit},
    {"python-cache-unusable", LAST_RESORT, AT_PROGRAM, rule_python_cache},
    {"library-conflict", LAST_RESORT, AT_PROGRAM, rule_import_conflict},
    {"wrong-default-device", LAST_RESORT, AT_PROGRAM, rule_default_device},
    {"variable-breaks-opencl", LAST_RESORT, AT_PROGRAM, rule_stack_variables},
    {"resource-limit", LAST_RESORT, AT_PROGRAM, rule_hard_limit},
    {"client-fails", LAST_RESORT, AT_PROGRAM, rule_stack_fails},
    {"variable-breaks-opencl", LAST_RESORT, AT_LOADER, rule_variable_breaks_loader},
    {"check-failed", LAST_RESORT, AT_LOADER, rule_check_failed},
};

const char *severity_name(enum severity severity)
{
    return (const char *[]){"error", "warning", "note"}[severity];
}

struct strings doctor_ids(void)
{
    struct strings ids = str_split(COMMAND_IDS, " ");
    for (size_t i = 0; i < COUNT(RULES); i++)
        str_list_once(&ids, RULES[i].id);
    return ids;
}

/* A program whose own libraries do not load has failed, though its drivers may be fine. */
static bool has_device(const struct diagnosis *diagnosis)
{
    return diagnosis->healthy || (diagnosis->all.passed && diagnosis->subject->program &&
                                  diagnosis->subject->process.faults.count);
}

/* Whether this entry's fault is a reason why the program has no working device. */
static bool causes_failure(const struct diagnosis *diagnosis, const struct entry *entry)
{
    if (has_device(diagnosis) || !entry)
        return !diagnosis->healthy && !entry;
    enum fault fault = diagnosis->all.listing.outcome.fault;
    bool is_cut = false;
    LIST_EACH (const struct link_fault, each, &entry->faults)
        is_cut |= each->cut_short;
    if (fault == FAULT_CRASH || fault == FAULT_HANG)
        return entry->read &&
               (is_cut || (entry->tried_alone &&
                           (entry->alone.passed || entry->alone.listing.outcome.fault == fault)));
    bool wanted = !diagnosis->wanted ||
                  (entry->library && path_within(entry->library, diagnosis->wanted)) ||
                  path_within(entry->meant, diagnosis->wanted);
    LIST_EACH (const char, file, &entry->files)
        wanted = wanted || path_within(file, diagnosis->wanted);
    return wanted;
}

/* While some device works, an entry that the loader does not read is not worth reporting. */
static bool concerns(const struct diagnosis *diagnosis, const struct row *row,
                     const struct entry *entry)
{
    if (row->group == DISCOVERY)
        return diagnosis->loader.finds_drivers;
    if (row->group == DRIVER && !entry->library)
        return false;
    return entry->read || !has_device(diagnosis);
}

static bool has_error(const struct finding_list *findings)
{
    LIST_EACH (const struct finding, finding, findings)
        if (finding->severity == SEVERITY_ERROR)
            return true;
    return false;
}

/* Tests the fix, if an experiment can simulate it. */
static bool fix_works(const struct diagnosis *diagnosis, const struct row *row,
                      const struct finding *finding)
{
    const struct remedy *remedy = &finding->remedy;
    struct variation fixed = {.env = finding->trial_env};
    if (row->group == DRIVER)
        fixed.driver = finding->entry->library;
    if (!fixed.env.count && (remedy->kind == REMEDY_REGISTER || remedy->kind == REMEDY_REWRITE))
        fixed.registered = remedy->value;
    return row->group != HAZARD && !finding->any_runtime && (fixed.env.count || fixed.registered) &&
           experiment_confirms(diagnosis, &fixed, finding->entry);
}

static void apply(const struct diagnosis *diagnosis, size_t index, const struct entry *entry,
                  struct finding_list *findings, bool *answered)
{
    const struct row *row = &RULES[index];
    struct finding *finding = MEM_NEW(struct finding);
    *finding = (struct finding){
        row->id, .severity = causes_failure(diagnosis, entry) ? SEVERITY_ERROR : SEVERITY_WARNING,
        .link = row->link, .entry = entry};
    if ((*answered && row->group != MACHINE && row->group != HAZARD) ||
        !row->applies(diagnosis, finding))
        return;
    *answered = true;
    finding->any_runtime |= row->group == PROGRAM && row->link == AT_PROGRAM;
    finding->fix = untried_fix(diagnosis, finding->fix);
    /* Two entries may name one library. */
    LIST_EACH (const struct finding, earlier, findings)
        if (str_equal(earlier->id, finding->id) && str_equal(earlier->subject, finding->subject) &&
            (row->group == DRIVER || str_equal(earlier->cause, finding->cause)))
            return;
    if (finding->severity != SEVERITY_NOTE && !finding->tested &&
        !(finding->tested = fix_works(diagnosis, row, finding)))
        finding->cause = str_format("%s\n" UNTESTED, finding->cause);
    list_add(findings, finding);
}

static struct finding_list by_severity(const struct finding_list *findings)
{
    struct finding_list sorted = {0};
    for (enum severity severity = SEVERITY_ERROR; severity <= SEVERITY_NOTE; severity++)
        LIST_EACH (const struct finding, finding, findings)
            if (finding->severity == severity)
                list_add(&sorted, finding);
    return sorted;
}

struct finding_list doctor_hazards(const struct diagnosis *diagnosis)
{
    struct finding_list findings = {0}, serious = {0};
    for (size_t i = 0; i < COUNT(RULES); i++)
        if (RULES[i].group == HAZARD)
            apply(diagnosis, i, NULL, &findings, &(bool){false});
    LIST_EACH (const struct finding, finding, &findings)
        if (finding->severity != SEVERITY_NOTE)
            list_add(&serious, finding);
    return by_severity(&serious);
}

struct finding_list doctor_diagnose(const struct diagnosis *diagnosis)
{
    size_t count = diagnosis->entries.count;
    /* One row of flags for each entry, and a last one for the machine. */
    bool(*answered)[GROUPS] = mem_array(count + 1, sizeof *answered);
    struct finding_list findings = {0};
    for (size_t i = 0; i < COUNT(RULES); i++) {
        enum group group = RULES[i].group;
        if (group == LAST_RESORT && has_error(&findings))
            break;
        if (group != REGISTRATION && group != DISCOVERY && group != DRIVER)
            apply(diagnosis, i, NULL, &findings, &answered[count][group]);
        else
            for (size_t k = 0; k < count; k++)
                if (concerns(diagnosis, &RULES[i], diagnosis->entries.items[k]))
                    apply(diagnosis, i, diagnosis->entries.items[k], &findings,
                          &answered[k][group]);
        /* With no glibc the check cannot start, so the other rules have no facts to go on. */
        if (RULES[i].applies == rule_musl_host && findings.count)
            break;
    }
    return by_severity(&findings);
}
