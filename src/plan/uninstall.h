/* The plan of `uninstall`: reverse the recorded wiring, then remove the trees. */
#ifndef PLAN_UNINSTALL_H
#define PLAN_UNINSTALL_H

#include "plan/plan.h"

struct removal_goal {
    const struct catalog *catalog;
    struct request_list runtimes;
    bool all, keep_preinstalled;
};

struct removal_outcome {
    struct strings kept;       /* ids that another job, or the machine, still uses */
    struct strings leased;     /* the kept ids that a running command uses */
    struct strings simulators; /* the kept ids that a remaining runtime needs for --sanitize */
};

/* The state must have been read with `contents` set. */
bool plan_uninstall(const struct state *state, const struct removal_goal *goal, struct plan *plan,
                    struct removal_outcome *out, struct err *e);

#endif
