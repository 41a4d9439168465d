#include "app/run_scratch.h"

#include "os/fs.h"
#include "os/sys.h"

const char *run_scratch(const struct run_options *options, struct run *run)
{
    if (!options->dry_run && !run->scratch)
        fs_make_scratch(&run->scratch, &(struct err){0});
    return run->scratch;
}

void run_scratch_add(const struct run_options *options, struct run_goal *goal, struct run *run)
{
    const struct tree *tree = goal->runtime;
    bool wanted = catalog_leaks(tree->runtime, tree->receipt.release.version).count &&
                  sys_target()->registration == REGISTER_ICD_FILES;
    LIST_EACH (const struct tree, addon, &goal->addons)
        wanted |= is_library(addon->runtime);
    if (wanted)
        goal->scratch = run_scratch(options, run);
}
