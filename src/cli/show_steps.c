#include "cli/show_steps.h"

#include "cli/console.h"
#include "os/sys.h"

static const char *ids_of(const struct tree_list *trees)
{
    struct strings ids = {0};
    LIST_EACH (const struct tree, tree, trees)
        list_add(&ids, release_id(&tree->receipt.release));
    return ids.count ? str_join(&ids, ", ") : "the devices";
}

static const char *describe_wiring(const struct step *step)
{
    LIST_EACH (const struct change, change, &step->changes)
        if (!change->record)
            return step->system
                       ? "Change the machine's wiring"
                       : str_format("Change the wiring in %s", sys_native_path(step->store.root));
    return NULL;
}

static const char *tree_of(const struct step *step)
{
    return sys_native_path(step->tree->receipt.tree);
}

static const char *describe(const struct step *step)
{
    switch (step->kind) {
    case STEP_UNPACK:
        return str_format("Download from %s, and unpack to %s", step->tree->offer.via,
                          tree_of(step));
    case STEP_DERIVE:
        return str_format("Regenerate the files that ocl-setup adds to %s", tree_of(step));
    case STEP_ADOPT:
        return str_format("Write %s, which points to a driver that is already installed",
                          tree_of(step));
    case STEP_TRY:
        return str_format("Try %s before wiring", ids_of(&step->trees));
    case STEP_WIRE:
        return describe_wiring(step);
    case STEP_REPAIR:
        return str_format("Change %zu file(s) in the environment", step->repairs.count);
    case STEP_CHECK:
        return str_format("Check %s", ids_of(&step->trees));
    case STEP_EXPORT:
        return step->variables.count ? "Give the variables to later steps, if this is a CI job"
                                     : NULL;
    case STEP_UNDO_REPAIRS:
        return str_format("Undo the repairs that %s records", sys_native_path(step->store.root));
    case STEP_REMOVE_TREE:
        return str_format("Remove %s from %s", step->path, sys_native_path(step->store.root));
    case STEP_REGISTER:
        return "Register the driver until the command ends";
    case STEP_OPEN_KERNELS:
        return str_format("Keep kernels in %s", sys_native_path(step->path));
    case STEP_BUILD_PYTHON:
        return str_format("Build a Python %s environment with %s", step->python->version,
                          str_trim(str_format("%s %s", str_join(&step->python->requirements, " "),
                                              str_join(&step->python->with, " "))));
    default:
        return NULL;
    }
}

void show_steps(const struct step_list *steps)
{
    size_t number = 0;
    LIST_EACH (const struct step, step, steps)
        if (describe(step))
            console_field(str_format("Step %zu", ++number), "%s", describe(step));
}
