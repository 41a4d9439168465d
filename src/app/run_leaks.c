#include "app/run_leaks.h"

#include "os/fs.h"
#include "os/sys.h"

void run_leaks_add(const struct run_options *options, struct run_goal *goal, struct run *run)
{
    const struct tree *tree = goal->runtime;
    if (!catalog_leaks(tree->runtime, tree->receipt.release.version).count ||
        sys_target()->registration != REGISTER_ICD_FILES)
        return;
    if (!options->dry_run && !run->scratch)
        fs_make_scratch(&run->scratch, &(struct err){0});
    goal->scratch = run->scratch;
}
