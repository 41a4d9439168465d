#include "doctor/rules.h"

#include "base/path.h"
#include "catalog/partners.h"
#include "doctor/experiment.h"
#include "os/fs.h"
#include "os/proc.h"
#include "os/sys.h"
#include "store/receipt.h"

#include <string.h>

static const struct stack *failed_stack(const struct diagnosis *diagnosis, enum stack_kind kind)
{
    LIST_EACH (const struct stack, stack, &diagnosis->stacks)
        if (stack->kind == kind && stack->file && stack_failed(stack))
            return stack;
    return NULL;
}

/* The release of GCC whose C++ library the compiler uses. It picks the newest, even if only that
 * release's C compiler is installed. */
static const char *chosen_gcc(const struct diagnosis *diagnosis, const char *compiler)
{
    static const char MARK[] = "Selected GCC installation: ";
    struct proc proc = {.env = diagnosis->probe->env, .timeout = diagnosis->probe->timeout};
    proc_args(&proc, compiler, "-v", NULL);
    const char *line = proc_run(&proc, &(struct err){0}) ? strstr(proc.log, MARK) : NULL;
    const char *release = line ? path_name(str_before(line, "\n")) : NULL;
    return release && path_is_plain_name(release) ? release : NULL;
}

bool rule_host_headers(const struct diagnosis *diagnosis, struct finding *finding)
{
    const struct stack *stack = failed_stack(diagnosis, STACK_SYCL_COMPILER);
    struct strings signs = str_split("**' file not found**;**cannot find -lstdc++**;**cannot find "
                                     "*crt*.o**;**GNU compiler**;**C++ header**;**\"ld\"**",
                                     ";");
    if (!stack || stack->program || !str_glob_any(&signs, stack->outcome.message) ||
        str_glob("**'sycl/**' file not found**", stack->outcome.message))
        return false;
    const char *gcc = chosen_gcc(diagnosis, stack->file);
    finding->any_runtime = true;
    finding->severity = SEVERITY_ERROR;
    return found(
               finding, stack->file,
               "a SYCL compiler takes the C++ headers, library and linker of this machine's GCC%s, "
               "and some are missing. %s",
               gcc ? str_format(" %s", gcc) : "", stack->outcome.message) &&
           fixed_by(finding, "install %s, as with `sudo apt-get install g++%s`",
                    gcc ? "the C++ compiler of that release" : "g++",
                    gcc ? str_format(" g++-%s", gcc) : "");
}

bool rule_adapter(const struct diagnosis *diagnosis, struct finding *finding)
{
    const struct stack *stack = diagnosis->healthy ? failed_stack(diagnosis, STACK_SYCL) : NULL;
    const struct stack_part *adapter = NULL;
    if (!stack || stack->devices.count)
        return false;
    LIST_EACH (const struct stack_part, part, &stack->parts)
        if (strstr(path_name(part->name), "opencl"))
            adapter = part;
    const char *folder = path_parent(stack->file);
    /* Later releases have that adapter built in. */
    bool lacks_file = !adapter && str_ends(stack->file, ".so.8") && !stack->outcome.fault;
    const char *error = adapter ? adapter->error : stack->outcome.message;
    if (!lacks_file && !(error && (adapter || strstr(error, "libumf") || strstr(error, "libur_"))))
        return false;
    finding->severity = SEVERITY_ERROR;
    finding->any_runtime = true;
    (void)found(finding, adapter ? adapter->name : folder,
                "SYCL reaches a CPU through its OpenCL adapter, %s",
                lacks_file ? str_format("and %s has none", folder)
                           : str_format("which does not load: %s", error));
    return fs_kind(path_join(path_parent(folder), ADDON_MARK)) == FS_FILE
               ? fixed_by(finding, "%s", advice_reinstall_sycl(diagnosis, stack->file))
               : fixed_by(finding, "install the packages intel-cmplr-lib-ur and umf of that SYCL "
                                   "runtime's release" OR "run `ocl-setup install " SYCL "`");
}

/* The libsycl that a program gets, if that is not the one beside its compiler. */
static const struct module *foreign_runtime(const struct diagnosis *diagnosis,
                                            const struct stack *stack)
{
    struct process process = {.env = diagnosis->probe->env};
    const char *prefix = path_parent(path_parent(fs_resolve(stack->file)));
    linker_open(&process, stack->program, NULL);
    LIST_EACH (const struct module, module, &process.modules)
        if (str_starts(module->name, "libsycl.so") && !path_within(module->real, prefix))
            return module;
    return NULL;
}

/* A tree's folder has its runtime's name and version. */
static bool is_tested(const struct runtime *addon, const struct device *device)
{
    LIST_EACH (const struct partner, partner, &addon->partners)
        LIST_EACH (const char, version, &partner->versions)
            if (str_glob(str_format("**/%s-%s*/**", partner->runtime, version),
                         device->platform->library))
                return true;
    return false;
}

bool rule_mismatch(const struct diagnosis *diagnosis, struct finding *finding)
{
    const struct stack *stack = failed_stack(diagnosis, STACK_SYCL_COMPILER);
    const struct runtime *addon = catalog_runtime(diagnosis->probe->catalog, SYCL);
    if (!diagnosis->healthy || !stack || !stack->program)
        return false;
    const struct module *library = foreign_runtime(diagnosis, stack);
    struct strings devices = {0};
    finding->severity = SEVERITY_ERROR;
    if (library) {
        struct strings folder = str_split(path_parent(library->path), "");
        const struct variation fix = {
            .stack = stack, .env = str_split(advice_library_path_without(diagnosis, &folder), "")};
        finding->any_runtime = true;
        return found(finding, library->path,
                     "programs that %s builds get the SYCL runtime %s, through %s, which is of "
                     "another release. %s",
                     stack->file, library->path, library->found_by, advice_stack(stack)) &&
               fixed_by_variables(finding, fix.env, experiment_confirms(diagnosis, &fix, NULL));
    }
    LIST_EACH (const struct device, device, &diagnosis->all.listing.devices) {
        if (!addon || is_tested(addon, device))
            return false;
        list_add(&devices, str_format("%s %s", device->platform->name, device->driver_version));
    }
    return !rule_selector(diagnosis, &(struct finding){0}) &&
           found(finding, stack->file, "%s is not tested with the OpenCL runtime here (%s). %s",
                 stack->file, str_join(&devices, ", "), advice_stack(stack)) &&
           fixed_by(finding, "install " SYCL " together with %s", partners_text(addon));
}

bool rule_offload(const struct diagnosis *diagnosis, struct finding *finding)
{
    const struct stack *stack = failed_stack(diagnosis, STACK_OPENMP);
    const struct runtime *addon = catalog_runtime(diagnosis->probe->catalog, SYCL);
    if (!diagnosis->healthy || !stack || !stack->program || !addon)
        return false;
    finding->severity = !stack->optional   ? SEVERITY_ERROR
                        : stack->libraries ? SEVERITY_WARNING
                                           : SEVERITY_NOTE;
    struct strings wanted = str_unique(&addon->variables), changes = {0};
    list_add(&wanted, "OMP_TARGET_OFFLOAD");
    LIST_EACH (const char, change, &wanted) {
        const char *name = str_before(change, "="), *now = proc_variable(&diagnosis->env, name);
        if (strchr(change, '=') ? !str_equal(now, strchr(change, '=') + 1)
                                : now && str_equal(str_lower(now), "disabled"))
            list_add(&changes, change);
    }
    (void)found(finding, stack->file, "OpenMP offload does not reach a device. %s",
                advice_stack(stack));
    if (changes.count && !stack->optional &&
        experiment_confirms(diagnosis, &(struct variation){.stack = stack, .env = changes}, NULL))
        return fixed_by_variables(finding, changes, true);
    return fixed_by(finding, "%s",
                    stack->optional ? "run `ocl-setup install intel " SYCL "`, since only Intel's "
                                      "runtime supports OpenMP offload"
                                    : advice_reinstall_sycl(diagnosis, stack->file));
}
