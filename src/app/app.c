#include "app/app.h"

#include "catalog/partners.h"
#include "catalog/requires.h"
#include "like/named.h"
#include "os/fs.h"
#include "os/json_file.h"
#include "os/sys.h"
#include "plan/layer.h"
#include "report/lock.h"
#include "report/stored.h"

#include <string.h>

static bool load_catalog(struct app *app, struct err *e)
{
    const char *path = app->catalog_file;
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
    if (!app->root_as_given)
        return true;
    if (!app_resolve(app->root_as_given, &app->root, e))
        return false;
    /* An .icd file holds one line, and library paths are split at these. */
    if (strpbrk(app->root, sys_target()->unfit_root_characters)) {
        err_set(e, ERR_USAGE, "OpenCL loaders cannot use a path with ':', ';' or a line break");
        return err_fix(e, "choose another --root");
    }
    return true;
}

static bool lock_simulator(struct app *app, const cJSON *json, struct err *e)
{
    struct release_list releases = {0};
    struct request_list locked = {0};
    if (json &&
        (!lock_parse(json, &releases, e) || !lock_apply(&app->catalog, &releases, &locked, e)))
        return false;
    LIST_EACH (const struct request, request, &locked)
        ((struct runtime *)request->runtime)->is_locked_aside = true;
    return true;
}

/* With a lock file, `auto` means the runtimes that it holds, with no fallback. Its build kit is
 * installed only if asked for, or if it holds nothing else. */
static bool load_lock(struct app *app, const char *path, struct request_list *requests,
                      struct err *e)
{
    const cJSON *json = NULL;
    struct release_list releases = {0};
    struct request_list locked = {0};
    struct strings named = {0};
    struct request_list all = {0};
    if (!stored_read(path, "lock", &json, e))
        return false;
    if (!lock_parse(json, &releases, e) || !lock_apply(&app->catalog, &releases, &locked, e) ||
        !lock_simulator(app, json_get(json, LOCK_SIMULATOR), e))
        return err_wrap(e, "cannot use %s", path);
    bool wants_all = !requests->count;
    LIST_EACH (const struct request, request, requests) {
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
    LIST_EACH (const struct request, request, requests)
        if (request->runtime)
            list_add(&all, request);
    *requests = all;
    return all.count || err_set(e, ERR_USAGE, "%s locks no runtime", path);
}

bool app_init(struct app *app, const char *root, const char *catalog_file, struct events *events,
              struct err *e)
{
    *app = (struct app){events, .catalog_file = catalog_file, .root_as_given = root};
    return load_catalog(app, e) && set_root(app, e);
}

bool app_read_runtimes(struct app *app, const struct strings *words, const char *lock,
                       struct request_list *out, struct err *e)
{
    struct request_list named = {0};
    LIST_EACH (const char, word, words) {
        struct request *request = MEM_NEW(struct request);
        if (!catalog_request(&app->catalog, word, request, e))
            return false;
        list_add(&named, request);
    }
    if ((lock && !load_lock(app, lock, &named, e)) ||
        !requires_complete(&app->catalog, &named, out, e))
        return false;
    if (partners_addon(out))
        partners_prefer(&app->catalog, partners_addon(out));
    return true;
}

struct transaction app_begin(const struct app *app, struct state_query query, bool dry_run)
{
    query.catalog = &app->catalog;
    query.root = app->root;
    struct transaction transaction = {app->events, dry_run, .query = MEM_COPY(&query)};
    state_read(transaction.query, &transaction.state);
    return transaction;
}

struct checker app_checker(const struct app *app, const struct state *state,
                           const struct check_request *request)
{
    struct checker checker = {*request, &app->catalog, app->events, .roots = state_searched(state),
                              .command = app->arguments};
    const struct view view = view_in_use(state);
    /* Inside `run`, LIKE_VARIABLE gives the profile, and the wiring does not apply. */
    LIST_EACH (const struct wired, driver, &view.wiring.drivers)
        if (driver->like && driver->real && !machine_variable(&state->machine, LIKE_VARIABLE))
            list_add(&checker.imitating, driver->real);
    struct strings accounts = app->root ? (struct strings){0} : sys_account_roots();
    LIST_EACH (const char, root, &accounts)
        str_list_once(&checker.roots, fs_resolve(root));
    return checker;
}

bool app_resolver(const struct app *app, const struct sources *sources, const struct target *target,
                  struct resolver *out, struct err *e)
{
    struct fetcher *fetcher = MEM_NEW(struct fetcher);
    /* With no root, the packages may be for a machine that has no loader. */
    *out = (struct resolver){&app->catalog, sources, fetcher,
                             app->events,   target,  .needs_loader = true};
    return fetcher_init(fetcher, &sources->from, sources->offline, sources->timeout, app->events,
                        e) &&
           (!sources->cache || app_resolve(sources->cache, &fetcher->cache, e));
}

bool app_profile(const struct state *state, const char *named, const struct profile **out,
                 struct err *e)
{
    const struct view view = view_in_use(state);
    if (!named)
        named = machine_variable(&state->machine, LIKE_VARIABLE);
    *out = view_main(&view) ? view_main(&view)->like : NULL;
    return !named || named_profile(named, out, e);
}

bool app_sanitizes(const struct state *state)
{
    const struct view view = view_in_use(state);
    const char *enclosing = machine_variable(&state->machine, RECORD_VARIABLE);
    struct rules rules;
    return (view_main(&view) && view_main(&view)->sanitizes) ||
           (enclosing && rules_read(enclosing, &rules) && rules.sanitize);
}
