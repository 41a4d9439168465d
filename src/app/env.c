#include "app/env.h"

#include "plan/refresh.h"
#include "resolve/faults.h"

static bool make_plan(const struct state *state, void *variables, struct plan *plan, struct err *e)
{
    *(struct strings *)variables = (struct strings){0};
    return plan_env(state, plan, variables, e);
}

bool app_env(const struct app *app, struct strings *variables, struct err *e)
{
    struct transaction transaction = app_begin(app, (struct state_query){0}, false);
    const struct root *in_use = view_in_use(&transaction.state).root;
    if (!faults_vet_wiring(&transaction.state, &(struct strings){0}, e))
        return false;
    if (in_use && !in_use->writable)
        state_learn_privilege(&transaction.state);
    bool ok = transaction_run(&transaction, make_plan, variables, e);
    transaction_unlock(&transaction);
    if (ok && !in_use && !variables->count)
        say_warning(app->events, "no runtime is wired; run `ocl-setup install` first");
    return ok;
}
