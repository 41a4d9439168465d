#include "app/uninstall.h"

#include "app/lease.h"
#include "app/rewire.h"
#include "os/fs.h"
#include "os/sys.h"

#include <string.h>

static bool is_named(const struct app *app, const char *id)
{
    LIST_EACH (const struct request, request, &app->requests) {
        const char *prefix = str_format("%s-", request->runtime->name);
        if (str_starts(id, prefix) &&
            (!request->version || version_extends(id + strlen(prefix), request->version)))
            return true;
    }
    return app->options->all;
}

/* Drops the named drivers, of one root or of any. True if there were some. */
static bool drop_named(const struct app *app, const char *root, struct wiring *wiring)
{
    const struct list drivers = wiring->drivers;
    LIST_EACH (const struct wired, driver, &drivers)
        if ((!root || str_equal(driver->root, root)) &&
            is_named(app, str_format("%s-%s", driver->runtime, driver->version)))
            wiring_drop(wiring, driver->runtime);
    return wiring->drivers.count != drivers.count;
}

/* What one root loses. */
struct removal {
    struct wirings before, after;
    struct list ids;
    bool system, any;
};

static bool plan_removal(const struct app *app, const char *root, bool lock, struct removal *out,
                         struct err *e)
{
    if (!rewire_read(app, root, lock && out->system, &out->before, e))
        return false;
    out->after = out->before;
    out->ids = (struct list){0};
    struct list ids = receipt_ids(root);
    LIST_EACH (const char, id, &ids) {
        if (!is_named(app, id))
            continue;
        struct receipt receipt;
        bool readable = receipt_read(root, id, &receipt, e);
        if (!readable && e->kind == ERR_USAGE)
            return false;
        /* A file that we cannot read is ours to remove only if it has a tree of ours. */
        if (readable || is_runtime_tree(receipt_usual_tree(root, id)))
            list_add(&out->ids, id);
    }
    out->system = drop_named(app, root, &out->after.system);
    out->any = drop_named(app, NULL, &out->after.root) || out->system || out->ids.count;
    return true;
}

static bool uninstall_from(struct app *app, const char *root, struct uninstall *out, struct err *e)
{
    struct removal removal = {0};
    if (!plan_removal(app, root, false, &removal, e))
        return false;
    if (!removal.any)
        return true;
    struct store store = {root, app_actor(app, root)};
    bool apply = !app->options->dry_run;
    if (apply && ((!store.actor.sudo && !fs_can_write(root)) ||
                  (removal.system && app_privilege(app) == PRIVILEGE_NONE))) {
        err_set(e, ERR_DISK, "removing what is installed in %s needs privilege",
                sys_native_path(root));
        return err_fix(e, "run the same command %s",
                       sys_is("windows") ? "as administrator" : "with sudo in front");
    }
    if (apply && fs_kind(root) != FS_MISSING && !store_lock(store.actor, root, app->events, e))
        return false;
    struct rewired rewired;
    if (!plan_removal(app, root, true, &removal, e) ||
        !rewire(app, &store, removal.system, &removal.before, &removal.after, &rewired, e))
        return false;
    list_extend(&out->changes, &rewired.changes);
    list_extend(&out->removed, &removal.ids);
    LIST_EACH (const char, id, &removal.ids)
        if (apply && !store_remove(&store, id, e))
            return false;
    return !apply ||
           (store_sweep(&store, e) && (app->root || actor_remove_if_empty(store.actor, root, e)));
}

bool app_uninstall(struct app *app, struct uninstall *out, struct err *e)
{
    *out = (struct uninstall){0};
    LIST_EACH (const struct request, request, &app->requests)
        if (!request->runtime)
            return err_set(e, ERR_USAGE, "name the runtime to uninstall, or pass --all");
    if (!app->options->dry_run && !lease_recover(false, e))
        return false;
    /* The system's roots first, so that a job's merged folder is rebuilt without their drivers. */
    struct list roots = app_roots(app);
    for (size_t i = roots.count; i--;)
        if (!uninstall_from(app, roots.items[i], out, e))
            return false;
    return true;
}
