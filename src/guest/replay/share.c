#include "guest/replay/share.h"

#include "guest/layer/table.h"

enum {
    FIRST_CREDIT = 2000000,
    INCOME = 50000, /* for each launch, so that a long run has thorough replays throughout */
    DEEPEST_DEBT = 2000000,
    BYTES_FOR_INSTRUCTION = 4, /* the race check costs one instruction for this many bytes */
};

struct account {
    struct node node;
    int64_t credit;
};

static struct {
    struct account *account;
    uint64_t groups, race_bytes, each;
} current;

struct share share_begin(const struct job *job)
{
    static struct table accounts, kernels;
    uintptr_t name = table_key(job_at(job, job->name), job->name.size),
              kernel = name * 3 + table_key(job_at(job, job->recipe), job->recipe.size);
    bool is_first = !table_find(&kernels, kernel);
    if (is_first)
        table_add(&kernels, zeroed(sizeof(struct node)), kernel);
    if (!(current.account = table_find(&accounts, name))) {
        current.account = zeroed(sizeof *current.account);
        current.account->credit = FIRST_CREDIT;
        table_add(&accounts, &current.account->node, name);
    }
    current.groups = current.race_bytes = current.each = 0;
    current.account->credit += INCOME;
    return (struct share){is_first, current.account->credit > 0};
}

void share_spend(const struct pass *pass)
{
    current.groups += pass->count;
    for (size_t i = 0; pass->checks_races && i < pass->job->block_count; i++)
        current.race_bytes += pass_block_size(pass, &job_blocks(pass->job)[i]);
}

void share_set_cost(uint64_t each)
{
    current.each = each < FIRST_CREDIT ? each : FIRST_CREDIT;
}

void share_end(void)
{
    int64_t *credit = &current.account->credit;
    if (current.each)
        *credit -=
            (int64_t)(current.groups * current.each + current.race_bytes / BYTES_FOR_INSTRUCTION);
    *credit = *credit > -DEEPEST_DEBT ? *credit : -DEEPEST_DEBT;
}
