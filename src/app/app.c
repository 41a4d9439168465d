#include "app/app.h"

#include "base/path.h"
#include "base/text.h"
#include "os/fs.h"
#include "os/json_file.h"
#include "os/sys.h"
#include "replay/lock.h"

#include <string.h>

static bool load_catalog(struct app *app, struct err *e)
{
    const char *path = app->options->catalog;
    const char *text = catalog_builtin();
    bool ok = !path || json_file_text(path, &text, e);
    if (ok && catalog_parse(text, &app->catalog, e))
        return true;
    e->kind = ERR_USAGE;
    return ok && err_wrap(e, "cannot use the catalogue %s", path ? path : "that is built in");
}

bool app_resolve(const char *path, const char **out, struct err *e)
{
    *out = fs_resolve(path);
    return !sys_is_root() || fs_has_no_planted_link(path, e);
}

static bool set_root(struct app *app, struct err *e)
{
    if (!app->options->root)
        return true;
    if (!app_resolve(app->options->root, &app->root, e))
        return false;
    /* An .icd file holds one line, and library paths are split at these. */
    if (strpbrk(app->root, sys_target()->unfit_root_characters)) {
        err_set(e, ERR_USAGE, "OpenCL loaders cannot use a path with ':', ';' or a line break");
        return err_fix(e, "choose another --root");
    }
    return true;
}

/* A lock never falls back, so `auto` means what it holds. Its build kit comes only if asked for. */
static bool load_lock(struct app *app, struct err *e)
{
    const char *path = app->options->lock;
    const cJSON *json = NULL;
    struct release_list releases = {0};
    struct request_list locked = {0};
    struct strings named = {0};
    struct request_list all = {0};
    if (!stored_read(path, "lock", &json, e))
        return false;
    if (!lock_parse(json, &releases, e) || !lock_apply(&app->catalog, &releases, &locked, e))
        return err_wrap(e, "cannot use %s", path);
    bool wants_all = !app->requests.count;
    LIST_EACH (const struct request, request, &app->requests) {
        wants_all |= !request->runtime;
        if (request->runtime && !request->runtime->locked && !request->runtime->addon)
            return err_set(e, ERR_USAGE, "%s does not lock %s", path, request->runtime->name);
        if (request->runtime)
            list_add(&named, request->runtime->name);
    }
    LIST_EACH (const struct request, request, &locked)
        if (wants_all && !str_listed(&named, request->runtime->name) &&
            (locked.count == 1 || !str_equal(request->runtime->name, BUILD_KIT)))
            list_add(&all, request);
    LIST_EACH (const struct request, request, &app->requests)
        if (request->runtime)
            list_add(&all, request);
    app->requests = all;
    return all.count || err_set(e, ERR_USAGE, "%s locks no runtime", path);
}

bool app_init(struct app *app, const struct options *options, struct events *events, struct err *e)
{
    *app = (struct app){.options = options, .events = events};
    if (!load_catalog(app, e) || !set_root(app, e))
        return false;
    LIST_EACH (const char, word, &options->runtimes) {
        struct request *request = MEM_NEW(struct request);
        if (!catalog_request(&app->catalog, word, request, e))
            return false;
        list_add(&app->requests, request);
    }
    return !options->lock || load_lock(app, e);
}

bool app_save(const char *path, const char *text, struct err *e)
{
    /* Such as /dev/stdout, which must not be replaced. */
    if (str_starts(path, "/dev/") && !str_starts(path, "/dev/shm/"))
        return fs_append(path, text, e);
    const char *real = NULL;
    if (!app_resolve(path, &real, e))
        return false;
    return fs_kind_followed(path) == FS_OTHER
               ? fs_append(path, text, e)
               : writer_write_text((struct writer){0}, real, text, e);
}

const char *app_environments(const char *root)
{
    return path_join(root, "python-environments");
}

bool app_fetcher(const struct app *app, struct fetcher *fetcher, struct err *e)
{
    const struct options *options = app->options;
    return fetcher_init(fetcher, &options->from, options->offline, options->download_timeout,
                        app->events, e) &&
           (!options->cache || app_resolve(options->cache, &fetcher->cache, e));
}

enum privilege app_privilege(struct app *app)
{
    if (!app->privilege_known)
        app->privilege = host_privilege();
    app->privilege_known = true;
    return app->privilege;
}

struct writer app_writer(struct app *app, const char *folder)
{
    return (struct writer){.sudo = !fs_can_write(folder) && app_privilege(app) == PRIVILEGE_SUDO};
}

bool app_own_root(const char **root, struct err *e)
{
    struct strings roots = host_job_roots();
    *root = NULL;
    LIST_EACH (const char, candidate, &roots)
        if (!*root && fs_can_write(candidate))
            *root = candidate;
    if (*root)
        return true;
    err_set(e, ERR_DISK, "cannot write to %s", roots.count ? str_join(&roots, " or ") : "a home");
    return err_fix(e, "pass --root with a folder that you can write");
}

bool app_job_root(const struct app *app, const char **root, struct err *e)
{
    *root = app->root;
    return *root || app_own_root(root, e);
}

struct strings app_roots(const struct app *app)
{
    struct strings roots = {0};
    if (app->root) {
        list_add(&roots, app->root);
        return roots;
    }
    roots = host_job_roots();
    str_list_once(&roots, fs_resolve(sys_place(PLACE_SYSTEM_ROOT)));
    struct wiring system;
    if (wiring_read(sys_place(PLACE_SYSTEM_RECORD), &system, &(struct err){0}))
        LIST_EACH (const struct wired, driver, &system.drivers)
            str_list_once(&roots, driver->root);
    return roots;
}

bool app_wired_root(const struct app *app, const char **root, struct wiring *wiring, struct err *e)
{
    struct strings roots = app_roots(app);
    *root = NULL;
    *wiring = (struct wiring){0};
    LIST_EACH (const char, candidate, &roots) {
        struct wiring found;
        if (!wiring_read(wiring_path(candidate), &found, e))
            return false;
        if (found.drivers.count || (!*root && found.addons.count)) {
            *root = candidate;
            *wiring = found;
        }
        if (found.drivers.count)
            break;
    }
    return true;
}
