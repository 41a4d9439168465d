#include "app/run_layer.h"

#include "app/summary.h"
#include "like/replays.h"
#include "os/fs.h"
#include "os/proc.h"
#include "plan/layer.h"

enum { MOST_CUT_SHORT = 5 }; /* kernels that are named */

bool run_layer_add(const struct run_options *options, const struct profile *profile,
                   const struct layer_cache *cache, const struct state *state,
                   struct run_goal *goal, struct run *run, struct err *e)
{
    const struct profile *in_use = NULL;
    struct rules outer;
    const char *enclosing = summary_find_record(state, &outer);
    goal->sets_profile_aside =
        !profile && (!app_profile(state, NULL, &in_use, &(struct err){0}) || in_use);
    bool has_compiler = false;
    LIST_EACH (const struct tree, addon, &goal->addons)
        has_compiler |= addon->runtime->cxx_compiler != NULL;
    if (!enclosing && !layer_is_needed(goal->runtime, profile, &run->rules, has_compiler || cache))
        return true;
    if (!options->dry_run && !run->scratch && !fs_make_scratch(&run->scratch, e))
        return false;
    const char *scratch = run->scratch ? run->scratch : "TEMPORARY";
    /* Inherit only the suppressions. The enclosing record's other rules apply when that record is
     * judged. */
    run->rules = rules_join(run->rules, &(struct rules){.suppress = outer.suppress});
    run->record = enclosing && fs_can_write(enclosing) ? path_join(enclosing, path_name(scratch))
                                                       : path_join(scratch, RECORD_FOLDER);
    layer_in_scratch(goal->runtime,
                     (struct layer){profile, run->record, .rules = run->rules, .cache = cache},
                     path_join(scratch, goal->runtime->runtime->name));
    return true;
}

bool run_layer_judge(const struct run *run, int status, struct events *events, struct err *e)
{
    struct summary summary = {.rules = run->rules};
    summary_read(run->record, proc_was_interrupted(status) ? 0 : REPLAY_PATIENCE,
                 run->tree->runtime->simulator.log_variable, events, &summary);
    const struct coverage coverage = summary_coverage(&summary);
    unsigned long long launches = summary.record.launches;
    if (status)
        summary.rules.expect_kernels = 0;
    summary_tell(&summary, events);
    if (launches >= summary.rules.expect_kernels)
        say_step(events, "The command launched %llu kernel%s.", launches, launches == 1 ? "" : "s");
    if (coverage.text && launches)
        say_step(events, "Kernels checked: %s.", coverage.text);
    for (size_t i = 0; i < coverage.cut_short.count && i < MOST_CUT_SHORT; i++)
        say_step(events, "Cut short: %s", record_describe_kernel(coverage.cut_short.items[i]));
    if (coverage.cut_short.count)
        say_step(events, CUT_SHORT_ADVICE);
    if (record_describe_cache(&summary.record.cache))
        say_step(events, "Kernel cache: %s.", record_describe_cache(&summary.record.cache));
    LIST_EACH (const struct recorded, kernel, &coverage.unreplayed)
        say_detail(events, "Not replayed: %s", record_describe_kernel(kernel));
    return record_judge(&summary.record, &summary.rules, e);
}
