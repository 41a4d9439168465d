/* Applying plans. This is the only code that takes locks on roots, records how to undo a change, or
 * knows of --dry-run.
 *
 * A command applies a few plans in turn: one to open its root, one for each tree, and one to wire
 * them. A fallback is one more plan. Locks are kept until the transaction ends, unless it has to
 * wait for another lock. */
#ifndef APPLY_TRANSACTION_H
#define APPLY_TRANSACTION_H

#include "check/check.h"
#include "plan/plan.h"
#include "state/read.h"

struct transaction {
    /* The caller sets these, as far as its steps need them. */
    struct events *events;
    bool dry_run;                    /* steps are only listed */
    const struct state_query *query; /* NULL for a command that has no use for a state */
    struct state state;
    struct fetcher *fetcher;
    struct checker checker;

    /* Results */
    struct step_list
        steps; /* the steps that were done and not undone, or that a dry run would do */
    bool checked;
    struct check check;         /* the last one */
    struct strings check_env;   /* the changes to the environment that it ran with */
    struct strings leases;      /* the trees that STEP_LEASE has locked */
    struct strings ci_commands; /* lines that the CI system's log must get */
    bool outdated; /* the last plan failed only because another command had removed a tree */

    struct claim_list held;
    struct check trial; /* the result of STEP_TRY, so that STEP_CHECK need not compute again */
    bool state_is_old;
};

typedef bool planner(const struct state *state, void *context, struct plan *plan, struct err *e);

/* Plans, takes the plan's locks, and plans again on the state as it is under those locks. It
 * applies the first plan for which it holds all the locks. */
bool transaction_run(struct transaction *transaction, planner *make_plan, void *context,
                     struct err *e);

/* For a plan that does not depend on the wiring. */
bool transaction_apply(struct transaction *transaction, const struct plan *plan, struct err *e);

/* Releases the locks. The locks that STEP_LEASE took last until the process ends. */
void transaction_unlock(struct transaction *transaction);

#endif
