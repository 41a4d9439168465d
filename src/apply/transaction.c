#include "apply/transaction.h"

#include "apply/locks.h"
#include "apply/steps.h"
#include "os/interrupt.h"

static bool needs_are_met(struct transaction *transaction, const struct plan *plan, struct err *e)
{
    LIST_EACH (const struct tree, tree, &plan->needs)
        if (!steps_find_tree(transaction, tree, e))
            return false;
    return true;
}

static bool run_steps(struct transaction *transaction, const struct plan *plan, struct err *e)
{
    struct undo_list undo = {0};
    struct step_list done = {0};
    bool ok = needs_are_met(transaction, plan, e);
    /* From here on, Ctrl-C takes the same path as a failed check. */
    if (plan->all_or_nothing)
        interrupt_hold();
    LIST_EACH (const struct step, step, &plan->steps) {
        ok = ok && steps_apply(transaction, step, plan->all_or_nothing ? &undo : NULL, e);
        if (ok)
            list_add(&done, step);
    }
    if (ok || !plan->all_or_nothing)
        list_extend(&transaction->steps, &done);
    else
        steps_undo(transaction, &undo);
    if (plan->all_or_nothing)
        interrupt_release();
    transaction->state_is_old |= plan->steps.count > 0;
    return ok;
}

static void read_state(struct transaction *transaction)
{
    if (transaction->query && transaction->state_is_old)
        state_read_again(transaction->query, &transaction->state);
    transaction->state_is_old = false;
}

static bool apply_locked(struct transaction *transaction, const struct plan *plan, struct err *e)
{
    LIST_EACH (const char, warning, &plan->warnings)
        say_warning(transaction->events, "%s", warning);
    if (!transaction->dry_run)
        return run_steps(transaction, plan, e);
    list_extend(&transaction->steps, &plan->steps);
    return true;
}

bool transaction_run(struct transaction *transaction, planner *make_plan, void *context,
                     struct err *e)
{
    transaction->outdated = false;
    for (;;) {
        struct plan plan = {0};
        read_state(transaction);
        if (!make_plan(&transaction->state, context, &plan, e))
            return false;
        if (plan.refusal.kind && !transaction->dry_run)
            return err_store(e, plan.refusal);
        if (locks_are_held(transaction, &plan.claims))
            return apply_locked(transaction, &plan, e);
        if (!locks_take(transaction, &plan.claims, e))
            return false;
        transaction->state_is_old = true;
    }
}

bool transaction_apply(struct transaction *transaction, const struct plan *plan, struct err *e)
{
    transaction->outdated = false;
    if (!locks_are_held(transaction, &plan->claims)) {
        if (!locks_take(transaction, &plan->claims, e))
            return false;
        transaction->state_is_old = true;
    }
    LIST_EACH (const struct claim, claim, &plan->claims) {
        if (str_listed(&transaction->state.busy_trees, claim->folder)) {
            err_set(e, ERR_DISK,
                    "a running command uses %s, which is this version built from other packages",
                    claim->folder);
            return err_fix(e, "wait for that command to end, or pass another --root");
        }
    }
    return apply_locked(transaction, plan, e);
}

void transaction_unlock(struct transaction *transaction)
{
    locks_release(transaction);
}
