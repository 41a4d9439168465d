#include "base/path.h"
#include "doctor/repeats.h"
#include "doctor/rules.h"
#include "os/conditions.h"
#include "os/fs.h"
#include "os/proc.h"
#include "os/sys.h"
#include "probe/caches.h"

#include <string.h>

static bool is_wanted(const struct diagnosis *diagnosis, const struct device *device)
{
    return !diagnosis->wanted ||
           path_within(fs_resolve(device->platform->library), diagnosis->wanted);
}

static bool is_off(const struct diagnosis *diagnosis, const struct kernel_cache *cache)
{
    LIST_EACH (const char, setting, &cache->off)
        if (str_equal(proc_variable(&diagnosis->probe->env, str_before(setting, "=")),
                      strchr(setting, '=') + 1))
            return true;
    return false;
}

/* This scans the cache. Its entries are the user's own kernels, which the check never loads. */
bool rule_cache_damaged(const struct diagnosis *diagnosis, struct finding *finding)
{
    LIST_EACH (const struct device, device, &diagnosis->all.listing.devices) {
        const struct runtime *runtime = device_runtime(diagnosis, device);
        if (!runtime || is_off(diagnosis, &runtime->kernel_cache))
            continue;
        const char *folder =
            caches_folder(&runtime->kernel_cache, &diagnosis->probe->env, &(const char *){NULL});
        struct bad_entry_list bad = caches_bad_entries(&runtime->kernel_cache, folder);
        if (!bad.count)
            continue;
        const char *file = bad.items[0]->file;
        finding->severity = is_wanted(diagnosis, device) ? SEVERITY_ERROR : SEVERITY_WARNING;
        finding->remedy = (struct remedy){REMEDY_DROP_ENTRIES, folder, runtime->name};
        return found(finding, folder,
                     "%s's kernel cache %s has %zu damaged %s, and a program that needs one will "
                     "fail: %s %s",
                     runtime->title, folder, bad.count, bad.count > 1 ? "entries" : "entry", file,
                     fs_blocked_part(file) ? "cannot be read"
                     : fs_size(file)       ? "is cut short"
                                           : "is empty") &&
               fixed_by(
                   finding, "%s",
                   str_listed(&diagnosis->command, "--fix")
                       ? advice_as_admin(str_format("rm -r %s", advice_word(bad.items[0]->folder)),
                                         bad.items[0]->folder)
                       : "ocl-setup doctor --fix");
    }
    return false;
}

struct stack_limits {
    const struct probe *callers, *usual;
    const struct device *device;
};

static bool has_stack_enough(const void *context, bool changed)
{
    const struct stack_limits *limits = context;
    return !probe_stack_use(changed ? limits->usual : limits->callers, limits->device).fault;
}

/* A CPU runtime keeps the private memory of a whole work-group on one thread's stack. */
bool rule_thread_stack(const struct diagnosis *diagnosis, struct finding *finding)
{
    struct condition_list conditions = conditions_of_caller();
    const struct condition *limit = NULL;
    LIST_EACH (const struct condition, condition, &conditions)
        if (condition->unusual && str_equal(condition->name, "stack"))
            limit = condition;
    struct probe usual = *diagnosis->probe;
    usual.reset = str_split("stack", "");
    LIST_EACH (const struct device, device, &diagnosis->all.listing.devices) {
        if (!limit || probe_failed_test(device) || !is_wanted(diagnosis, device) ||
            probe_stack_use(diagnosis->probe, device).fault != FAULT_CRASH)
            continue;
        const struct stack_limits limits = {diagnosis->probe, &usual, device};
        if (limit->can_reset && !has_stack_enough(&limits, true))
            continue;
        /* Skip the repeats unless the diagnosis is thorough, so that a passing check stays
         * quick. */
        finding->tested = limit->can_reset && diagnosis->thorough &&
                          repeats_agree(has_stack_enough, &limits, REPEATS_OF_CHECK);
        finding->severity = SEVERITY_WARNING;
        return found_conditions(finding, &usual.reset,
                                str_format("%s%s crashes on a kernel with 256 private floats and a "
                                           "barrier, at its largest work-group",
                                           str_equal(limit->value, "unlimited")
                                               ? "each thread gets only 2 MB of stack, and "
                                               : "",
                                           device->platform->name));
    }
    return false;
}

/* The path of the JVM's signal-chaining library, or NULL if the program is not a JVM. */
static const char *java_chaining_library(const struct subject *subject)
{
    LIST_EACH (const struct module, module, &subject->process.modules) {
        const char *folder = path_parent(module->real), *name = path_name(module->real);
        if (str_starts(name, "libjli.") || str_starts(name, "libjvm."))
            return path_join(str_starts(name, "libjvm.") ? path_parent(folder) : folder,
                             "libjsig.so");
    }
    return NULL;
}

bool rule_signals(const struct diagnosis *diagnosis, struct finding *finding)
{
    const char *chaining = java_chaining_library(diagnosis->subject),
               *preloaded = proc_variable(&diagnosis->probe->env, "LD_PRELOAD");
    LIST_EACH (const struct device, device, &diagnosis->all.listing.devices) {
        const struct runtime *runtime = device_runtime(diagnosis, device);
        if (!device->replaced_signals.count || (preloaded && strstr(preloaded, "libjsig")))
            continue;
        finding->severity = chaining ? SEVERITY_WARNING : SEVERITY_NOTE;
        (void)found(finding, device->platform->library,
                    "%s replaces a program's own handlers for %s. That breaks a program that "
                    "relies on them, such as a JVM",
                    device->platform->name, str_join(&device->replaced_signals, ", "));
        LIST_EACH (const char, variable,
                   runtime ? &runtime->advised_variables : &(struct strings){0})
            if (!proc_variable(&diagnosis->probe->env, str_before(variable, "=")))
                return fixed_by_variables(finding, runtime->advised_variables, false);
        return chaining
                   ? fixed_by(finding, "%s", advice_set("LD_PRELOAD", chaining))
                   : fixed_by(finding, "for a JVM, put its lib/libjsig.so in LD_PRELOAD; in other "
                                       "programs, install the handlers after the first kernel");
    }
    return false;
}
