#include "plan/level_zero.h"

#include "base/path.h"
#include "catalog/level_zero.h"
#include "like/layer_names.h"
#include "plan/variables.h"

void level_zero_name_loader(const struct machine *machine, struct strings *changes,
                            const char *loader, const char *root)
{
    const char *own = machine_variable(machine, "ZEL_LIBRARY_PATH"),
               *wanted = target_path(machine->target, path_parent(loader));
    if (!own || path_within(own, root) || str_equal(own, wanted))
        list_add(changes, str_format("ZEL_LIBRARY_PATH=%s", wanted));
}

void level_zero_add_device(const struct machine *machine, struct strings *changes,
                           const struct wired *addon, const struct wired *runtime)
{
    /* Another loader, of ours or of the machine's, may be too old for SYCL. */
    const char *folder = path_parent(addon->library);
    variables_prepend(machine, changes, machine->target->library_variable, folder);
    list_add(changes, str_format("ZEL_LIBRARY_PATH=%s", folder));

    /* If the user has listed drivers, the loader was not searching for any, so add only ours. */
    const char *own = machine_variable(machine, LEVEL_ZERO_DRIVERS_VARIABLE);
    struct strings drivers = level_zero_other_drivers(own);
    if (!drivers.count)
        list_extend(&drivers, &machine->level_zero_drivers);
    list_add(&drivers, level_zero_driver_beside(addon->library));
    list_add(changes, str_format(LEVEL_ZERO_DRIVERS_VARIABLE "=%s", str_join(&drivers, ",")));
    list_add(changes, str_format(LEVEL_ZERO_PLATFORM_VARIABLE "=%s",
                                 runtime && runtime->platform ? runtime->platform : ""));
    if (runtime && runtime->sanitizes && addon->traits)
        variables_add_needed(machine, changes, &addon->traits->sanitize_variables);
}
