/* The rules. Each looks at the diagnosis, and at `finding->entry` if it is a rule about entries. It
 * returns false if it does not apply. Else it fills in the subject, the cause and the fix, and may
 * lower the severity. */
#ifndef DOCTOR_RULES_H
#define DOCTOR_RULES_H

#include "doctor/finding.h"
#include "doctor/untried.h"

typedef bool rule(const struct diagnosis *diagnosis, struct finding *finding);

/* rules_program.c: the machine, the program and its loader. */
rule rule_musl_host, rule_loader_missing, rule_loader_shadowed, rule_unregistered, rule_no_runtime;
rule rule_dropped_variables, rule_vendors_missing, rule_variable_breaks_loader, rule_check_failed;

/* rules_linking.c: what a program or a driver links to. */
rule rule_architecture, rule_glibc, rule_version, rule_dependency, rule_late_dependency;
rule rule_library_conflict;

/* rules_entry.c: a registration, and whether the loader reads it. */
rule rule_unreadable, rule_bad_bytes, rule_registry_value, rule_dangling, rule_duplicate;
rule rule_elevated, rule_not_inherited, rule_dialect, rule_bad_name, rule_other_folder;

/* rules_driver.c: what a driver does. */
rule rule_lookup, rule_clash, rule_kernel_cache, rule_not_enabled, rule_path, rule_cpu, rule_linker;
rule rule_crashes, rule_hangs, rule_wrong_results, rule_variable_breaks_driver, rule_driver_fails;

/* rules_stacks.c: Python and SYCL, and any stack that fails. */
rule rule_dll_directory, rule_selector, rule_copies, rule_unversioned;

/* rules_level_zero.c: why Level Zero has no device. */
rule rule_level_zero_device, rule_level_zero_driver;

/* rules_stacks.c again: the last resorts for a stack that fails. */
rule rule_default_device, rule_python_cache, rule_import_conflict, rule_stack_variables,
    rule_stack_fails;

/* rules_releases.c: libraries of different releases. */
rule rule_library_path, rule_dpctl_runtime;
/* rules_compiler.c: a SYCL compiler, its runtime, and OpenMP offload. */
rule rule_host_headers, rule_adapter, rule_mismatch, rule_offload;
/* rules_conditions.c: what the program inherits, and the state of the disk. */
rule rule_limit, rule_hard_limit, rule_noexec, rule_tree_damaged, rule_tree_incomplete;
/* rules_hazards.c: what can fail a program though the check passes. */
rule rule_cache_damaged, rule_thread_stack, rule_signals;

#define UNTESTED "The fix is untested."

/* Sets the subject and the cause, and evaluates to true. */
#define found(finding, what, ...)                                                                  \
    ((finding)->subject = sys_native_path(what), (finding)->cause = str_format(__VA_ARGS__), true)
#define fixed_by(finding, ...) ((finding)->fix = str_format(__VA_ARGS__), true)

/* Sets the fix to these changes to the environment. `tested` says whether they were tried
 * already. */
bool fixed_by_variables(struct finding *finding, struct strings changes, bool tested);
/* Fills in the whole finding for a failure that the conditions `names` cause. */
bool found_conditions(struct finding *finding, const struct strings *names, const char *observed);

/* Wording that rules share; in advice.c. */
const char *advice_word(const char *path); /* quoted for this system's shell */
const char *advice_set(const char *name, const char *value);
const char *advice_unset(const struct strings *names);
const char *advice_as_admin(const char *command, const char *path);
const char *advice_register(const struct diagnosis *diagnosis, const char *library);
const char *advice_other_runtime(const struct diagnosis *diagnosis, const struct entry *entry);
/* How to reinstall a driver whose files are at fault, or the program if `entry` is NULL. */
const char *advice_reinstall(const struct diagnosis *diagnosis, const struct entry *entry);
/* The same for the SYCL compiler or runtime that has this file. */
const char *advice_reinstall_sycl(const struct diagnosis *diagnosis, const char *file);
/* The change that takes these folders out of the library path. */
const char *advice_library_path_without(const struct diagnosis *diagnosis,
                                        const struct strings *folders);
const char *advice_loader(const struct diagnosis *diagnosis);
/* "PATH crashed while...", with what the driver printed. */
const char *advice_observed(const struct entry *entry, const struct trial *trial);
const char *advice_variables(const struct diagnosis *diagnosis, const struct strings *names);

/* The known runtime whose platform this device has, or NULL. */
const struct runtime *device_runtime(const struct diagnosis *diagnosis,
                                     const struct device *device);
/* The first stack that failed and that the user depends on, or NULL. */
const struct stack *first_failed_stack(const struct diagnosis *diagnosis);
const char *advice_stack(const struct stack *stack);
/* The runtime that an entry registers, by the names of its libraries; or NULL. */
const struct runtime *entry_runtime(const struct diagnosis *diagnosis, const struct entry *entry);

#endif
