#include "app/run_front.h"

#include "os/fs.h"
#include "plan/front.h"

#include <string.h>

bool run_front_add(const struct run_options *options, const struct profile *profile,
                   const struct state *state, struct run_goal *goal, struct run *run, struct err *e)
{
    const struct profile *in_use = NULL;
    goal->sets_profile_aside =
        !profile && (!app_profile(state, NULL, &in_use, &(struct err){0}) || in_use);
    if (!profile && !options->expect_kernels)
        return true;
    if (!options->dry_run && !run->scratch && !fs_make_scratch(&run->scratch, e))
        return false;
    front_in_scratch(
        goal->runtime, profile,
        path_join(run->scratch ? run->scratch : "TEMPORARY", goal->runtime->runtime->name));
    return true;
}

bool run_front_begin(const struct front *front, struct err *e)
{
    return !front || (fs_write(front->counter, &(uint64_t){0}, sizeof(uint64_t), e) &&
                      fs_write(front->refusals, "", 0, e));
}

const char *run_front_refusals(const struct front *front)
{
    struct strings lines = str_split(fs_read_text(front->refusals), "\n");
    lines = str_unique(&lines);
    return str_join(&lines, "\n");
}

bool run_front_end(const struct app *app, const struct front *front, bool needs_one, struct err *e)
{
    struct buf bytes = {0};
    unsigned long long count = 0;
    if (!front)
        return true;
    if (fs_read(front->counter, &bytes, &(struct err){0}) && bytes.size == sizeof count)
        memcpy(&count, bytes.data, sizeof count);
    buf_release(&bytes);
    if (count || !needs_one) {
        say_step(app->events, "The command launched %llu kernel%s.", count, count == 1 ? "" : "s");
        return true;
    }
    err_set(e, ERR_CHECK,
            "the command succeeded, but launched no kernel: its tests were skipped, "
            "or fell back to the host");
    return err_fix(e, "%s`ocl-setup doctor -- COMMAND` shows what it loads",
                   front->profile ? "" : "if it looks for a GPU, add `--like gpu`; ");
}
