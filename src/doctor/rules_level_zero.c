/* Rules that say why Level Zero has no device, or lacks ours. */
#include "catalog/level_zero.h"
#include "catalog/partners.h"
#include "doctor/rules.h"
#include "like/layer_names.h"
#include "os/fs.h"
#include "os/proc.h"
#include "os/sys.h"
#include "store/wiring.h"

#include <string.h>

/* The Level Zero stack, or NULL if it was not tested or has failed outright. */
static const struct stack *working_loader(const struct diagnosis *diagnosis)
{
    LIST_EACH (const struct stack, stack, &diagnosis->stacks)
        if (stack->kind == STACK_LEVEL_ZERO && !stack->outcome.fault)
            return stack;
    return NULL;
}

static bool is_wired(const struct diagnosis *diagnosis)
{
    struct wiring wiring;
    LIST_EACH (const char, root, &diagnosis->roots)
        if (wiring_read(wiring_path(root), &wiring, &(struct err){0}) &&
            wiring_find(&wiring, LEVEL_ZERO_DEVICE))
            return true;
    return false;
}

/* The driver says on stderr why it has no device. */
static const char *its_own_words(const struct stack *stack)
{
    static const char START[] = LEVEL_ZERO_DEVICE ": ";
    const char *line = stack && stack->outcome.log ? strstr(stack->outcome.log, START) : NULL;
    return line ? str_before(line + strlen(START), "\n") : NULL;
}

bool rule_level_zero_device(const struct diagnosis *diagnosis, struct finding *finding)
{
    const struct stack *stack = working_loader(diagnosis);
    const struct runtime *addon = catalog_runtime(diagnosis->probe->catalog, LEVEL_ZERO_DEVICE);
    const char *driver =
        level_zero_our_driver(proc_variable(&diagnosis->env, LEVEL_ZERO_DRIVERS_VARIABLE));
    if (!addon || (stack && stack_has_our_device(stack)))
        return false;
    finding->severity = diagnosis->needs_level_zero_device ||
                                (diagnosis->needs_level_zero_driver && !(stack && stack->computed))
                            ? SEVERITY_ERROR
                            : SEVERITY_WARNING;
    if (!driver)
        return is_wired(diagnosis) &&
               found(finding, LEVEL_ZERO_DRIVERS_VARIABLE,
                     LEVEL_ZERO_DEVICE
                     " is installed, and this variable does not name its driver") &&
               fixed_by(finding, "run `eval \"$(ocl-setup env)\"`, or start the program with "
                                 "`ocl-setup run`");
    if (fs_kind_followed(driver) != FS_FILE)
        return found(finding, driver,
                     LEVEL_ZERO_DRIVERS_VARIABLE " names this driver, which is not there") &&
               fixed_by(finding,
                        "run `ocl-setup install " LEVEL_ZERO_DEVICE "`, or unset that variable");
    if (its_own_words(stack))
        return found(finding, driver, "the driver has %s", its_own_words(stack)) &&
               fixed_by(finding, "install " LEVEL_ZERO_DEVICE " together with %s",
                        partners_text(addon));
    return stack &&
           found(finding, driver, "the loader %s does not load this driver", stack->file) &&
           fixed_by(finding, "run `ocl-setup install " LEVEL_ZERO_DEVICE " --verify`");
}

bool rule_level_zero_driver(const struct diagnosis *diagnosis, struct finding *finding)
{
    const struct stack *stack = working_loader(diagnosis);
    bool intel_gpu = false;
    if (!stack || (stack->computes ? stack->computed : stack->drivers) ||
        rule_level_zero_device(diagnosis, &(struct finding){0}))
        return false;
    LIST_EACH (const struct device, device, &diagnosis->all.listing.devices)
        intel_gpu |= str_equal(device->type, "GPU") && strstr(device->platform->name, "Intel");
    finding->severity = diagnosis->needs_level_zero_driver ? SEVERITY_ERROR
                        : intel_gpu                        ? SEVERITY_WARNING
                                                           : SEVERITY_NOTE;
    return found(finding, stack->file, "the Level Zero loader works, and has no driver%s; %s",
                 stack->drivers ? " whose device runs kernels" : "",
                 intel_gpu ? "but OpenCL shows an Intel GPU" : "that is normal with no GPU") &&
           fixed_by(finding, "%s",
                    intel_gpu ? "run `sudo apt-get install libze-intel-gpu1`, or update the "
                                "graphics driver"
                              : "if you need a device, run `ocl-setup install " LEVEL_ZERO_DEVICE
                                "`, which computes on the CPU");
}
