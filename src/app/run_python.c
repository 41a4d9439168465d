#include "app/run_python.h"

#include "base/path.h"
#include "os/fs.h"
#include "plan/place.h"
#include "plan/python.h"
#include "python/guard.h"
#include "python/requirements.h"
#include "python/venv.h"

bool run_python_store(const struct app *app, const char **store, struct err *e)
{
    const struct state state = app_begin(app, (struct state_query){0}, false).state;
    struct place place;
    if (!place_in_scope(&state, false, &place, e))
        return false;
    *store = path_join(place.store.root, ENVIRONMENTS_FOLDER);
    return true;
}

bool run_add_python(const struct app *app, const struct run_options *options,
                    struct python_goal *goal, struct run *run, struct err *e)
{
    struct transaction transaction = {app->events, .dry_run = options->dry_run};
    struct plan plan = {0};
    goal->with = requirements_split(&options->with);
    goal->env = run->env;
    goal->offline = options->sources.offline;
    if (!run_python_store(app, &goal->store, e) ||
        (!options->dry_run && !run->scratch && !fs_make_scratch(&run->scratch, e)))
        return false;
    if (run->scratch && (!goal->folder || goal->with.count))
        goal->folder = path_join(run->scratch, "venv");
    plan_python_environment(goal, &plan);
    bool ok = transaction_apply(&transaction, &plan, e);
    transaction_unlock(&transaction);
    list_extend(&run->steps, &transaction.steps);
    if (!ok || options->dry_run)
        return ok;
    struct strings scripts = guard_outside_scripts();
    if (!guard_install(&scripts, path_join(run->scratch, GUARD_FOLDER), &run->env, e))
        return false;
    run->venv = goal->folder;
    venv_activate(&(struct venv){.folder = run->venv}, &run->env);
    return true;
}
