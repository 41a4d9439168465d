#include "app/acquire.h"

#include "os/fs.h"
#include "resolve/location.h"

bool acquire_root(const struct app *app, struct transaction *transaction, const struct place *place,
                  bool for_wiring, struct err *e)
{
    struct plan plan = {0};
    /* The steps under sudo get resolved paths, in which a planted link no longer shows. So check
     * the path as the user gave it. */
    return (!place->store.writer.sudo || !app->root ||
            fs_has_no_planted_link(app->root_as_given, e)) &&
           plan_open_root(&transaction->state, place, for_wiring, &plan, e) &&
           transaction_apply(transaction, &plan, e);
}

bool acquire_tree(struct transaction *transaction, const struct resolver *resolver,
                  const struct place *place, const struct request *request, struct tree *tree,
                  struct err *e)
{
    for (;;) {
        struct plan plan = {0};
        bool offered = tree->source == TREE_OFFERED;
        if (offered && !resolve_location(&transaction->state.machine, place, tree, e))
            return false;
        plan_tree(&place->store, tree, &plan);
        if (transaction_apply(transaction, &plan, e))
            return true;
        if (tree->source == TREE_MOVED && e->kind == ERR_DISK && !e->fix)
            return err_fix(e, "the tree must be updated: run `ocl-setup install %s` as its owner",
                           tree->runtime->name);
        if (!offered || !resolve_again(resolver, request, tree, e))
            return false;
    }
}

struct wiring_call {
    const struct wiring_goal *goal;
    struct wiring_outcome *outcome;
};

static bool make_plan(const struct state *state, void *context, struct plan *plan, struct err *e)
{
    const struct wiring_call *call = context;
    return plan_wiring(state, call->goal, plan, call->outcome, e);
}

bool acquire_wiring(struct transaction *transaction, const struct wiring_goal *goal,
                    struct wiring_outcome *out, struct err *e)
{
    return transaction_run(transaction, make_plan, &(struct wiring_call){goal, out}, e);
}
