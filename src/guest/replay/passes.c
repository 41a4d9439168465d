/* The work-groups at the edges of the launch run first. If a count of instructions shows that the
 * whole launch is small, that runs too. OpenCL may run any of a launch's groups before the others,
 * so a fault in a partial run can also happen in the real launch.
 *
 * A kernel that has used up its budget (share.h) gets one short pass instead. */
#include "guest/replay/passes.h"

#include "guest/layer/record.h"
#include "guest/replay/explain.h"
#include "guest/replay/recipe.h"
#include "guest/replay/share.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_INSTRUCTIONS = 2000000,      /* of a whole launch; under a second */
    MOST_RACE_BYTES = 4 << 20,        /* of arguments; the race check needs 64 times this */
    MOST_PLAIN_INSTRUCTIONS = 200000, /* of one group, when optimized */
    SMALL_ITEMS = 4096,               /* a short pass tries to run all of such a launch */
    SMALL_BYTES = 256 << 10,
    MOST_GROUPS = 1 << 20,
    MOST_ITEMS = 200000,
    COUNTING_MS = 500,
    USUAL_MS = 1500,
    SHORT_FIRST_MS = 1000,
    SHORT_MS = 150,
    SUSPECT_MS = 30000,
    MOST_EDGES = 128,
    OWN_GROUP_SIZE = 64,
};

struct outcome {
    enum replay_outcome kind;
    char reason[LONGEST_REASON];
    bool has_fault;
    size_t required_group[3];
};

/* The optimizer merges accesses, and a report on those has no line. So this runs the same groups
 * again without the optimizer. Returns whether a fault was found. */
static bool find_lines(const struct pass *pass, const struct result *result,
                       const struct verdict *verdict)
{
    struct pass plain = *pass;
    struct verdict second = {0};
    plain.optimizes = false;
    plain.chosen = verdict->groups;
    plain.count = verdict->count;
    if (pass->optimizes) {
        struct result again;
        child_run(&plain, &again);
        second = explain_result(&plain, &again, false);
        free(again.log.data);
    }
    return second.has_finding ? second.has_fault : explain_result(pass, result, true).has_fault;
}

static struct outcome run(const struct pass *pass)
{
    struct result result;
    child_run(pass, &result);
    share_spend(pass);
    struct verdict verdict = explain_result(pass, &result, false);
    if (verdict.count)
        verdict.has_fault |= find_lines(pass, &result, &verdict);
    struct outcome outcome = {.has_fault = verdict.has_fault};
    bool has_run = result.progress.stage == PASS_RUNNING && result.is_out_of_time;
    outcome.kind = verdict.doubt || (result.progress.stage < PASS_DONE && !has_run)
                       ? REPLAY_IMPOSSIBLE
                   : has_run ? REPLAY_CUT_SHORT
                             : REPLAY_WHOLE;
    snprintf(outcome.reason, LONGEST_REASON, "%s",
             verdict.doubt ? verdict.doubt : result.progress.reason);
    memcpy(outcome.required_group, result.progress.required_group, sizeof outcome.required_group);
    free(result.log.data);
    return outcome;
}

static void choose(size_t *chosen, size_t *count, size_t group, size_t all)
{
    for (size_t i = 0; i < *count; i++)
        if (chosen[i] == group)
            return;
    if (group < all)
        chosen[(*count)++] = group;
}

/* Chooses the edge groups, in this order: the last and the first, which matter most if time runs
 * out; a neighbour of each, for races between groups; and the other corners. Returns false if the
 * launch's groups differ in size. */
static bool lay_out(struct pass *pass, const size_t local[3], size_t edges[MOST_EDGES])
{
    size_t *groups = pass->groups;
    for (size_t d = 0; d < 3; d++) {
        pass->local[d] = local[d] ? local[d] : d ? 1 : OWN_GROUP_SIZE;
        while (!local[d] && pass->job->global[d] % pass->local[d])
            pass->local[d]--;
        if (pass->job->global[d] % pass->local[d])
            return false;
        groups[d] = pass->job->global[d] / pass->local[d];
    }
    size_t all = groups[0] * groups[1] * groups[2], row = groups[0], plane = row * groups[1];
    const size_t wanted[] = {all - 1,
                             0,
                             1,
                             all - 2,
                             row - 1,
                             plane - row,
                             plane - 1,
                             all - plane,
                             all - row,
                             all - plane + row - 1,
                             groups[1] > 1 ? row : 0};
    pass->chosen = edges;
    pass->count = 0;
    for (size_t i = 0; i < COUNT(wanted); i++)
        choose(edges, &pass->count, wanted[i], all);
    if (pass->most_groups && all * pass->local[0] * pass->local[1] * pass->local[2] > SMALL_ITEMS)
        pass->count = pass->count < pass->most_groups ? pass->count : pass->most_groups;
    else if (pass->most_groups)
        for (size_t i = 0; i < all && pass->count < MOST_EDGES; i++)
            choose(edges, &pass->count, i, all);
    return true;
}

/* Runs the edge groups, and tries again in two cases. If the program left the group size to the
 * runtime, the built kernel may turn out to require a size. And the optimizer may make instructions
 * that the simulator lacks. */
static struct outcome run_edges(struct pass *pass, size_t edges[MOST_EDGES])
{
    if (!lay_out(pass, pass->job->local, edges))
        return (struct outcome){REPLAY_IMPOSSIBLE, .reason = "its work-groups differ in size"};
    struct outcome outcome = run(pass);
    if (outcome.kind == REPLAY_IMPOSSIBLE && !pass->job->local[0] && outcome.required_group[0] &&
        lay_out(pass, outcome.required_group, edges))
        outcome = run(pass);
    if (outcome.kind == REPLAY_IMPOSSIBLE && (strcmp(outcome.reason, SIMULATOR_FAILS) == 0 ||
                                              strcmp(outcome.reason, LACKS_FUNCTION) == 0)) {
        pass->optimizes = false;
        outcome = run(pass);
    }
    return outcome;
}

/* For arguments that are too large for the race check, this checks the first two groups on
 * shortened buffers. That works if those groups use only the start of each buffer, as they mostly
 * do. */
static void check_races_apart(struct pass pass, struct outcome *outcome)
{
    pass.chosen = (const size_t[]){0, 1};
    pass.count = pass.count > 1 ? 2 : 1;
    pass.checks_races = true;
    pass.most_block_size = MOST_RACE_BYTES / pass.job->block_count;
    for (size_t i = 0; i < pass.job->block_count; i++) {
        const struct job_block *block = &job_blocks(pass.job)[i];
        if (block->type != CL_MEM_OBJECT_BUFFER && block->bytes.size > MOST_RACE_BYTES)
            pass.count = 0;
    }
    struct outcome apart = pass.count ? run(&pass) : (struct outcome){.kind = REPLAY_IMPOSSIBLE};
    outcome->has_fault = apart.has_fault;
    if (apart.kind != REPLAY_IMPOSSIBLE)
        return;
    outcome->kind = REPLAY_CUT_SHORT;
    snprintf(outcome->reason, LONGEST_REASON, "its arguments are too large for the race check");
}

static struct outcome run_whole(struct pass pass, size_t all)
{
    all = all < MOST_GROUPS ? all : MOST_GROUPS;
    size_t *chosen = zeroed(all * sizeof *chosen);
    for (size_t i = 0; i < all; i++)
        chosen[i] = i;
    pass.chosen = chosen;
    pass.count = all;
    struct outcome outcome = run(&pass);
    free(chosen);
    return outcome;
}

/* Counts the instructions of the first group. Unlike its run time, the count is the same on every
 * machine. */
static uint64_t count_instructions(struct pass pass)
{
    struct result result;
    pass.chosen = &(size_t){0};
    pass.count = 1;
    pass.counts = true;
    pass.checks_races = false;
    pass.milliseconds = COUNTING_MS;
    child_run(&pass, &result);
    free(result.log.data);
    return result.instructions;
}

/* Runs the further passes, once the edge groups have finished with no fault. */
static void look_further(struct pass pass, size_t all, bool is_first, struct outcome *outcome)
{
    size_t items = all * pass.local[0] * pass.local[1] * pass.local[2];
    bool may_be_small = pass.count < all && items <= MOST_ITEMS;
    bool has_arrays = pass.optimizes && is_first && recipe_may_declare_array(pass.job);
    uint64_t each = count_instructions(pass);
    share_set_cost(each);
    if (may_be_small && each < MOST_INSTRUCTIONS / all) {
        struct outcome whole = run_whole(pass, all);
        outcome->kind = whole.kind == REPLAY_WHOLE ? REPLAY_WHOLE : REPLAY_EDGES;
        outcome->has_fault = whole.has_fault;
    }
    if (!pass.checks_races && !outcome->has_fault)
        check_races_apart(pass, outcome);
    /* The optimizer may drop an access that it knows to be outside an array. So the last group runs
     * without it too. */
    if (has_arrays && each < MOST_PLAIN_INSTRUCTIONS && !outcome->has_fault) {
        pass.count = 1;
        pass.optimizes = pass.checks_races = false;
        outcome->has_fault = run(&pass).has_fault;
    }
}

void passes_replay(const struct job *job, int file)
{
    size_t bytes = 0, edges[MOST_EDGES];
    for (size_t i = 0; i < job->block_count; i++)
        bytes += job_blocks(job)[i].bytes.size;
    struct pass pass = {job, file, .checks_races = bytes <= MOST_RACE_BYTES, .optimizes = true,
                        .milliseconds = USUAL_MS};
    struct share share = share_begin(job);
    if (!share.is_left) {
        pass.most_groups = share.is_first ? 2 : 1;
        pass.milliseconds = share.is_first ? SHORT_FIRST_MS : SHORT_MS;
        pass.checks_races &= share.is_first || bytes <= SMALL_BYTES;
    }
    struct outcome outcome = run_edges(&pass, edges);
    size_t all = pass.groups[0] * pass.groups[1] * pass.groups[2];
    if (outcome.kind == REPLAY_WHOLE && pass.count < all)
        outcome.kind = REPLAY_EDGES;
    if (outcome.kind <= REPLAY_EDGES && !outcome.has_fault && share.is_left)
        look_further(pass, all, share.is_first, &outcome);
    else if (outcome.kind <= REPLAY_EDGES && !outcome.has_fault && share.is_first &&
             !pass.checks_races)
        check_races_apart(pass, &outcome);
    else if (outcome.kind == REPLAY_CUT_SHORT)
        share_set_cost(UINT64_MAX);
    /* The real launch has broken a guard or crashed, so finding the line is worth a long pass. */
    if (job->is_suspect && !outcome.has_fault &&
        (outcome.kind == REPLAY_EDGES || outcome.kind == REPLAY_CUT_SHORT)) {
        pass.checks_races = false;
        pass.milliseconds = SUSPECT_MS;
        run_whole(pass, all);
    }
    share_end();
    record_replay(job_at(job, job->name), outcome.kind, outcome.reason);
}
