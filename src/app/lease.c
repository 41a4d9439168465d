#include "app/lease.h"

#include "base/path.h"
#include "os/fs.h"
#include "os/proc.h"
#include "os/sys.h"
#include "wire/apply.h"

#include <stdlib.h>

#define DEPTH_VARIABLE "OCL_SETUP_RUN_DEPTH"

bool lease_needed(void)
{
    return sys_target()->elevation_hides_variables && sys_is_root();
}

static unsigned long depth(void)
{
    const char *text = sys_env(DEPTH_VARIABLE);
    return text ? strtoul(text, NULL, 10) : 0;
}

/* It names the lock too. */
static const char *own_record(void)
{
    return path_join(sys_place(PLACE_SYSTEM_ROOT), str_format("run-%lu.json", depth()));
}

static bool move_to(const char *record, const struct wiring *after, struct err *e)
{
    struct wiring before, system;
    if (!wiring_read(record, &before, e) ||
        !wiring_read(sys_place(PLACE_SYSTEM_RECORD), &system, e))
        return false;
    struct change_list changes = plan_registry(record, &before, after, &system);
    return wire_apply((struct writer){0}, &changes, e);
}

static bool end(const char *record, struct err *e)
{
    bool ok = move_to(record, &(struct wiring){0}, e);
    fs_remove_if_empty(path_parent(record));
    fs_unlock(record);
    return ok;
}

bool lease_begin(const struct app *app, const struct receipt *receipt, struct strings *env,
                 struct err *e)
{
    const char *record = own_record();
    list_add(env, str_format(DEPTH_VARIABLE "=%lu", depth() + 1));
    if (!fs_lock(record, false, e)) {
        say_step(app->events, "Waiting for another elevated `ocl-setup run` to end");
        if (!fs_lock(record, true, e))
            return false;
    }
    struct proc watcher = {.folder = sys_place(PLACE_SYSTEM_LIBRARIES)};
    proc_args(&watcher, sys_self(), LEASE_COMMAND, NULL);
    struct wiring leased = {0};
    wiring_put(&leased, wired_from(receipt, true));
    return proc_detach(&watcher, e) && move_to(record, &leased, e);
}

bool lease_end(struct err *e)
{
    return !lease_needed() || !fs_holds_lock(own_record()) || end(own_record(), e);
}

bool lease_recover(bool wait, struct err *e)
{
    if (!lease_needed())
        return true;
    if (wait)
        return fs_lock(own_record(), true, e) && end(own_record(), e);
    const char *folder = sys_place(PLACE_SYSTEM_ROOT);
    struct strings names = fs_list(folder);
    LIST_EACH (const char, name, &names) {
        const char *record = path_join(folder, name);
        if (str_glob("run-*.json", name) && fs_lock(record, false, e) && !end(record, e))
            return false;
    }
    return true;
}
