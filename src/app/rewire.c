#include "app/rewire.h"

#include "base/path.h"
#include "os/sys.h"
#include "wire/apply.h"

bool rewire_read(const struct app *app, const char *root, bool lock_system, struct wirings *out,
                 struct err *e)
{
    if (lock_system && !app->options->dry_run &&
        !store_lock((struct writer){0}, path_parent(sys_place(PLACE_SYSTEM_RECORD)), app->events,
                    e))
        return false;
    return wiring_read(wiring_path(root), &out->root, e) &&
           wiring_read(sys_place(PLACE_SYSTEM_RECORD), &out->system, e);
}

bool rewire(struct app *app, const struct store *store, bool system, const struct wirings *before,
            const struct wirings *after, struct rewired *out, struct err *e)
{
    bool apply = !app->options->dry_run;
    *out = (struct rewired){0};
    if (system)
        out->changes = plan_system(&before->system, &after->system);
    if (system && apply &&
        !wire_apply(app_writer(app, path_parent(sys_place(PLACE_SYSTEM_RECORD))), &out->changes, e))
        return e->fix ? false
                      : err_fix(e, "run it as root with a writable /etc; an install can "
                                   "also use --scope job");
    struct change_list changes =
        plan_root(store->root, &after->root, &after->system, &out->variables);
    list_extend(&out->changes, &changes);
    return !apply || wire_apply(store->writer, &changes, e);
}
