#include "app/uninstall.h"

#include "app/lease.h"
#include "app/rewire.h"
#include "ci/service.h"
#include "os/fs.h"
#include "os/sys.h"
#include "wire/holders.h"
#include "wire/repairs.h"
#include "wire/variables.h"

#include <string.h>

static bool is_named(const struct app *app, const char *id)
{
    LIST_EACH (const struct request, request, &app->requests) {
        const char *prefix = str_format("%s-", request->runtime->name);
        /* That takes in an add-on's companion too, whose name starts with the add-on's. */
        if (str_starts(id, prefix) &&
            (!request->version || version_extends(id + strlen(prefix), request->version)))
            return true;
    }
    return app->options->all;
}

/* What one root loses. */
struct removal {
    struct wirings before, after;
    struct strings ids, kept;
    bool system, repairs, environments, any;
};

/* Drops the named entries, of one root or of any, or only this job's hold on one that is shared.
 * True if there were some. */
static bool drop_named(const struct app *app, const char *root, struct wiring *wiring,
                       struct strings *kept)
{
    const char *marker = ci_job_marker();
    const struct wired_list entries = wiring_entries(wiring);
    size_t drivers = wiring->drivers.count;
    bool any = false;
    for (size_t i = 0; i < entries.count; i++) {
        const struct wired *entry = entries.items[i];
        const char *id = str_format("%s-%s", entry->runtime, entry->version);
        if ((root && !str_equal(entry->root, root)) || !is_named(app, id))
            continue;
        struct wired *left = MEM_NEW(struct wired);
        *left = *entry;
        left->holders = holders_leave(entry, marker);
        if (str_listed(kept, id) || (marker && holders_include_a_job(&left->holders)) ||
            (app->options->keep_preinstalled && holders_include_the_machine(entry))) {
            str_list_once(kept, id);
            (i < drivers ? wiring_put : wiring_put_addon)(wiring, left);
            any |= str_listed(&entry->holders, marker);
        } else {
            wiring_drop(wiring, entry->runtime);
            any = true;
        }
    }
    return any;
}

static bool was_wired(const struct wiring *wiring, const char *id)
{
    struct wired_list entries = wiring_entries(wiring);
    LIST_EACH (const struct wired, entry, &entries)
        if (str_equal(id, str_format("%s-%s", entry->runtime, entry->version)))
            return true;
    return false;
}

static bool plan_removal(const struct app *app, const char *root, bool lock, struct removal *out,
                         struct err *e)
{
    if (!rewire_read(app, root, lock && out->system, &out->before, e))
        return false;
    out->after = out->before;
    out->ids = out->kept = (struct strings){0};
    out->system = drop_named(app, root, &out->after.system, &out->kept);
    /* A kill during the first write of the record left only a piece of it. */
    out->system |= app->options->all && receipt_ids(root).count &&
                   str_equal(root, fs_resolve(sys_place(PLACE_SYSTEM_ROOT))) &&
                   fs_stale_siblings(sys_place(PLACE_SYSTEM_RECORD)).count;
    out->any = drop_named(app, NULL, &out->after.root, &out->kept) || out->system;
    struct strings ids = receipt_ids(root);
    LIST_EACH (const char, id, &ids) {
        /* Whoever shares the root may be using any tree in it through `run`. */
        if (!is_named(app, id) || str_listed(&out->kept, id) ||
            (out->kept.count && !was_wired(&out->before.root, id)))
            continue;
        struct receipt receipt;
        bool readable = receipt_read(root, id, &receipt, e);
        if (!readable && e->kind == ERR_USAGE)
            return false;
        /* A file that we cannot read is ours to remove only if it has a tree of ours. */
        if (readable || is_runtime_tree(receipt_usual_tree(root, id)))
            list_add(&out->ids, id);
    }
    out->repairs = app->options->all && !out->kept.count && repairs_exist(root);
    out->environments =
        app->options->all && !out->kept.count && fs_kind(app_environments(root)) != FS_MISSING;
    out->any |= out->ids.count || out->repairs || out->environments ||
                (app->options->all && store_has_leftovers(root));
    return true;
}

static bool uninstall_from(struct app *app, const char *root, struct uninstall *out, struct err *e)
{
    struct removal removal = {0};
    if (!plan_removal(app, root, false, &removal, e))
        return false;
    list_extend(&out->kept, &removal.kept);
    if (!removal.any)
        return true;
    struct store store = {root, app_writer(app, root)};
    bool apply = !app->options->dry_run;
    if (apply && ((!store.writer.sudo && !fs_can_write(root)) ||
                  (removal.system && app_privilege(app) == PRIVILEGE_NONE))) {
        err_set(e, ERR_DISK, "removing what is installed in %s needs privilege",
                sys_native_path(root));
        return err_fix(e, "run the same command %s", sys_target()->privilege_advice);
    }
    if (apply && fs_kind(root) != FS_MISSING && !store_lock(store.writer, root, app->events, e))
        return false;
    struct rewired rewired;
    if (!plan_removal(app, root, true, &removal, e) ||
        !rewire(app, &store, removal.system, &removal.before, &removal.after, &rewired, e))
        return false;
    struct repairer repairer = {store, .dry_run = !apply};
    repairer.may_sudo = removal.repairs && app_privilege(app) == PRIVILEGE_SUDO;
    if ((removal.repairs && !repairs_undo(&repairer, 0, e)) ||
        (removal.environments && apply && !writer_remove(store.writer, app_environments(root), e)))
        return false;
    list_extend(&out->changes, &rewired.changes);
    list_extend(&out->restored, &repairer.changes);
    list_extend(&out->removed, &removal.ids);
    LIST_EACH (const char, id, &removal.ids)
        if (apply && !store_remove(&store, id, e))
            return false;
    return !apply ||
           (store_sweep(&store, e) && (app->root || writer_remove_if_empty(store.writer, root, e)));
}

/* Later steps must not be left asking for a platform that is gone. */
static bool reselect(const struct app *app, struct uninstall *out, struct err *e)
{
    const char *root = NULL;
    struct wiring wiring;
    struct strings variables = {0};
    if (!app_wired_root(app, &root, &wiring, e))
        return false;
    const struct wired *chosen = wiring_chosen(&wiring);
    variables_reselect(&variables, chosen ? chosen->platform : NULL);
    return ci_export(&variables, &out->ci_commands, e);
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
    struct strings roots = app_roots(app);
    for (size_t i = roots.count; i--;)
        if (!uninstall_from(app, roots.items[i], out, e))
            return false;
    return app->options->dry_run || !out->removed.count || reselect(app, out, e);
}
