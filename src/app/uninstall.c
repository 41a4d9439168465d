#include "app/uninstall.h"

struct removal_call {
    struct removal_goal goal;
    struct removal_outcome *outcome;
};

static bool make_plan(const struct state *state, void *context, struct plan *plan, struct err *e)
{
    const struct removal_call *call = context;
    return plan_uninstall(state, &call->goal, plan, call->outcome, e);
}

/* We try sudo only for a root that this user cannot write, or to undo repairs, whose files may be
 * anywhere. */
static bool may_need_privilege(const struct state *state, struct removal_call *call)
{
    struct plan plan = {0};
    make_plan(state, call, &plan, &(struct err){0});
    LIST_EACH (const struct step, step, &plan.steps)
        if (step->kind == STEP_UNDO_REPAIRS)
            return true;
    return plan.refusal.kind;
}

bool app_uninstall(const struct app *app, const struct uninstall_request *request,
                   struct uninstall_result *out, struct err *e)
{
    *out = (struct uninstall_result){0};
    struct request_list runtimes = {0};
    LIST_EACH (const struct request, named, &request->runtimes) {
        if (!named->runtime)
            return err_set(e, ERR_USAGE, "name the runtime to uninstall, or pass --all");
        if (named->parts.count) {
            err_set(e, ERR_USAGE, "a part of %s cannot be removed alone", named->runtime->name);
            return err_fix(e, "uninstall %s, and then install the parts that you want",
                           named->runtime->name);
        }
        if (!named->brought_by)
            list_add(&runtimes, named);
    }
    struct removal_call call = {{&app->catalog, runtimes, request->all, request->keep_preinstalled},
                                &out->outcome};
    struct transaction transaction =
        app_begin(app, (struct state_query){.contents = true}, request->dry_run);
    if (may_need_privilege(&transaction.state, &call))
        state_learn_privilege(&transaction.state);
    bool ok = transaction_run(&transaction, make_plan, &call, e);
    transaction_unlock(&transaction);
    out->steps = transaction.steps;
    out->ci_commands = transaction.ci_commands;
    LIST_EACH (const struct step, step, &out->steps)
        if (step->kind == STEP_REMOVE_TREE)
            list_add(&out->removed, step->path);
    return ok;
}
