/* A pass is one run of some of a job's work-groups on the simulator. */
#ifndef GUEST_REPLAY_PASS_H
#define GUEST_REPLAY_PASS_H

#include "guest/layer/sanitize/job.h"
#include "guest/layer/text.h"

#define LACKS_FUNCTION "it calls a function that the simulator lacks"

enum { MOST_NAMED = 256, LONGEST_NAME = 64, LONGEST_REASON = 300 };

/* In the simulator, a buffer's address is its number shifted left by BUFFER_SHIFT. Buffers are
 * numbered from 1 as they are created: first the table of groups (build.h), and then the job's
 * blocks. */
enum { BUFFER_SHIFT = 48, FIRST_BLOCK = 2 };

struct pass {
    const struct job *job;
    int file; /* the descriptor of the job's file */
    size_t local[3], groups[3];
    const size_t *chosen; /* the groups to run, by number; dimension 0 varies fastest */
    size_t count;
    size_t most_groups; /* how many edge groups of a large launch to run; 0 for all */
    bool checks_races;
    bool optimizes;
    /* Whether to count instructions. Use it with one group only: with several, the simulator can
     * corrupt its own memory. */
    bool counts;
    unsigned milliseconds;  /* the kernel's limit of CPU time */
    size_t most_block_size; /* a larger buffer is cut short; 0 for no limit */
};

static inline void pass_group(const struct pass *pass, size_t index, size_t group[3])
{
    size_t number = pass->chosen[index];
    for (size_t d = 0; d < 3; number /= pass->groups[d++])
        group[d] = number % pass->groups[d];
}

static inline size_t pass_block_size(const struct pass *pass, const struct job_block *block)
{
    bool is_cut = block->type == CL_MEM_OBJECT_BUFFER && pass->most_block_size &&
                  block->bytes.size > pass->most_block_size;
    return is_cut ? pass->most_block_size : block->bytes.size;
}

/* What the child that runs a pass tells its parent, in memory that they share */
struct progress {
    enum { PASS_BUILDING, PASS_BUILT, PASS_RUNNING, PASS_DONE } stage;
    bool has_failed_to_build;
    char reason[LONGEST_REASON];          /* why it stopped, if it knows */
    char names[MOST_NAMED][LONGEST_NAME]; /* of the arguments */
    size_t required_group[3];
};

#endif
