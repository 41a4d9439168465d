#include "apply/registration.h"

#include "apply/changes.h"
#include "base/path.h"
#include "os/fs.h"
#include "os/proc.h"
#include "os/sys.h"
#include "plan/run.h"
#include "plan/system.h"

/* The path of this run's record, which is also the name of its lock. A nested run has a different
 * one, so it does not wait for the outer run. */
static const char *own_record(void)
{
    const struct machine machine = {sys_target(), .env = sys_environment()};
    return path_join(fs_resolve(sys_place(PLACE_SYSTEM_ROOT)),
                     str_format("run-%lu.json", plan_run_depth(&machine)));
}

/* A command may have run for hours, so this reads the state afresh. */
static bool move_to(const char *record, const struct wiring *after, struct err *e)
{
    struct state state;
    struct wiring before;
    state_read(&(struct state_query){.catalog = MEM_NEW(struct catalog)}, &state);
    if (state.system_problem.kind)
        return err_store(e, state.system_problem);
    if (!wiring_read(record, &before, e) && !wiring_is_torn(record))
        return false;
    struct change_list changes =
        plan_registry(&state.machine, record, &before, after, &state.system);
    return changes_apply((struct writer){0}, &changes, NULL, e);
}

static bool end(const char *record, struct err *e)
{
    bool ok = move_to(record, &(struct wiring){0}, e);
    fs_remove_if_empty(path_parent(record));
    lock_release(record);
    return ok;
}

bool registration_begin(const struct state *state, const struct wiring *wiring,
                        struct events *events, struct err *e)
{
    const char *record = own_record();
    if (!lock_take(record, LOCK_MODE_EXCLUSIVE, false, e)) {
        say_step(events, "Waiting for another elevated `ocl-setup run` to end");
        if (!lock_take(record, LOCK_MODE_EXCLUSIVE, true, e))
            return false;
    }
    struct proc watcher = {.folder = state->machine.system_libraries};
    proc_args(&watcher, sys_self(), REGISTRATION_COMMAND, NULL);
    return proc_detach(&watcher, e) && move_to(record, wiring, e);
}

bool registration_end(struct err *e)
{
    const char *record = own_record();
    return !lock_held(record) || end(record, e);
}

bool registration_end_dead(const struct state *state, struct err *e)
{
    struct strings names = fs_list(state->machine.system_root);
    LIST_EACH (const char, name, &names) {
        const char *record = path_join(state->machine.system_root, name);
        if (str_glob("run-*.json", name) && lock_take(record, LOCK_MODE_EXCLUSIVE, false, e) &&
            !end(record, e))
            return false;
    }
    return true;
}

bool registration_watch(struct err *e)
{
    const char *record = own_record();
    return lock_take(record, LOCK_MODE_EXCLUSIVE, true, e) && end(record, e);
}
