#include "app/doctor.h"

#include "app/adopt.h"
#include "app/connect.h"
#include "app/env.h"
#include "base/path.h"
#include "ci/service.h"

#include "host/drivers.h"
#include "host/libraries.h"
#include "os/fs.h"
#include "os/proc.h"
#include "os/sha256.h"
#include "os/sys.h"
#include "wire/hook.h"
#include "wire/repairs.h"
#include "wire/variables.h"

#include <string.h>

/* One repair can uncover the next fault, as behind an unreadable file. */
enum { MOST_ROUNDS = 4 };

struct mender {
    struct app app; /* the caller's, with `options` */
    struct options options;
    struct doctor_result *result;
    struct strings roots; /* that have given variables */
    struct strings tried;
};

static void add_variables(struct mender *mender, const char *root, const struct strings *variables)
{
    LIST_EACH (const char, variable, variables)
        if (!variables_is_selector(variable))
            list_add(&mender->result->variables, variable);
    str_list_once(&mender->roots, root);
}

static bool open_repairer(struct mender *mender, enum scope scope, struct install *place,
                          struct repairer *out, struct err *e)
{
    mender->options.scope = scope;
    *place = (struct install){0};
    if (!connect_open(&mender->app, NULL, place, e))
        return false;
    *out =
        (struct repairer){place->store, .may_sudo = app_privilege(&mender->app) == PRIVILEGE_SUDO};
    return true;
}

static const char *stem_of(const char *library)
{
    const char *name = str_lower(str_slice(path_name(library), strcspn(path_name(library), ".")));
    return str_format("%s_%.6s", path_is_plain_name(name) ? str_replace(name, "-", "_") : "driver",
                      sha256_of_text(library));
}

static bool wire_it(struct mender *mender, const char *library, const char **done, struct err *e)
{
    struct install install;
    struct repairer repairer;
    struct runtime *runtime = MEM_NEW(struct runtime);
    struct acquired *adopted = MEM_NEW(struct acquired);
    *runtime = (struct runtime){stem_of(library), path_name(library), .licence = ""};
    /* On Linux the system's folder has been ruled out by now. */
    if (!open_repairer(mender,
                       sys_target()->registration == REGISTER_REGISTRY ? SCOPE_AUTO : SCOPE_JOB,
                       &install, &repairer, e) ||
        (install.system && !repairs_save_value(&repairer, library, e)) ||
        !adopt_driver(&mender->app, &install.store,
                      &(struct found_runtime){runtime, .library = library}, adopted, e))
        return false;
    list_add(&install.runtimes, adopted);
    if (!connect_trees(&mender->app, &install, false, e))
        return false;
    if (!install.system)
        add_variables(mender, install.store.root, &install.wired.variables);
    *done = str_format("wired %s %s", sys_native_path(library),
                       install.system ? "in " VENDORS_KEY : "through variables");
    return true;
}

/* The .icd file that would make this loader find the library with no new variable, or NULL. */
static const char *icd_to_write(const struct diagnosis *diagnosis, const struct remedy *remedy)
{
    const struct loader *loader = &diagnosis->loader;
    const char *path = remedy->path;
    if (remedy->kind == REMEDY_REGISTER) {
        if (!loader->place || (loader->chosen_by && fs_kind_followed(loader->place) != FS_FOLDER))
            return NULL;
        path =
            str_format("%s/%s-by-ocl-setup.icd", fs_resolve(loader->place), stem_of(remedy->value));
    }
    LIST_EACH (const char, root, &diagnosis->roots)
        if (path_within(path, root))
            return NULL;
    /* Machine-wide wiring must not point into a folder that other users can write. */
    bool unsafe = path_within(path, SYSTEM_VENDORS) && strchr(remedy->value, '/') &&
                  fs_unsafe_part(path_parent(fs_resolve(remedy->value)));
    return unsafe ? NULL : path_join(fs_resolve(path_parent(path)), path_name(path));
}

static bool refresh(struct mender *mender, const char *root, const char **done, struct err *e)
{
    struct app app = mender->app;
    struct strings variables = {0};
    app.root = root;
    if (!app_env(&app, &variables, e))
        return false;
    add_variables(mender, root, &variables);
    *done = str_format("brought the variables of %s up to date", sys_native_path(root));
    return true;
}

static bool mend(struct mender *mender, const struct remedy *remedy, const char **done,
                 struct err *e)
{
    const struct diagnosis *diagnosis = mender->result->check.diagnosis;
    struct install place;
    struct repairer repairer;
    if (remedy->kind == REMEDY_REFRESH)
        return refresh(mender, remedy->path, done, e);
    if (!open_repairer(mender, SCOPE_AUTO, &place, &repairer, e))
        return false;
    if (remedy->kind == REMEDY_OPEN_UP) {
        *done = str_format("let all users read %s", remedy->path);
        return repairs_open_up(&repairer, fs_resolve(remedy->path), e);
    }
    if (remedy->kind == REMEDY_HOOK) {
        *done = str_format("wrote %s", sys_native_path(remedy->path));
        return repairs_write(&repairer, remedy->path,
                             hook_text(diagnosis->subject->python, &(struct strings){0}, NULL), e);
    }
    if (remedy->kind == REMEDY_ALIAS) {
        *done = str_format("made %s a link to %s", remedy->path, remedy->value);
        return repairs_link(&repairer, remedy->path, remedy->value, e);
    }
    if (remedy->kind == REMEDY_JOIN_COPIES) {
        *done = str_format("made links of the copies in %s", remedy->path);
        return environment_join_copies(remedy->path, &repairer, e);
    }
    if (remedy->kind == REMEDY_VARIABLE) {
        struct strings variables = str_split(remedy->value, "");
        *done = str_format("set %s", remedy->value);
        if (!repairs_set_variable(&repairer, remedy->value, e))
            return false;
        add_variables(mender, place.store.root, &variables);
        return true;
    }
    const char *path = icd_to_write(diagnosis, remedy), *library = remedy->value;
    if (!path || !repairs_can_write(&repairer, path)) {
        const char *found = strpbrk(library, "/\\") ? library : host_find_library(library);
        return wire_it(mender, fs_resolve(found ? found : library), done, e);
    }
    *done = str_format("wrote %s, which names %s", path, library);
    return repairs_write(&repairer, path, str_format("%s\n", library), e);
}

/* True if anything has changed. */
static bool mend_all(struct mender *mender)
{
    bool changed = false;
    LIST_EACH (const struct finding, finding, &mender->result->check.findings) {
        const struct remedy *remedy = &finding->remedy;
        const char *key = remedy->kind == REMEDY_REGISTER
                              ? remedy->value
                              : str_format("%s %s", finding->id, finding->subject);
        bool needless = finding->severity == SEVERITY_NOTE && remedy->kind != REMEDY_JOIN_COPIES;
        if (!remedy->kind || needless || str_listed(&mender->tried, key))
            continue;
        list_add(&mender->tried, key);
        struct repair_note *note = MEM_NEW(struct repair_note);
        struct err e = {0};
        note->finding = finding;
        note->ok = mend(mender, remedy, &note->done, &e);
        note->done = note->ok ? note->done : e.message;
        list_add(&mender->result->repairs, note);
        changed |= note->ok;
    }
    return changed;
}

bool app_doctor(struct app *app, struct doctor_result *out, struct err *e)
{
    *out = (struct doctor_result){0};
    struct mender mender = {*app, *app->options, .result = out};
    mender.app.options = &mender.options;
    mender.options.no_check = mender.options.no_export = true;
    mender.options.python = NULL;
    bool healthy = check_diagnose(app, &out->variables, &out->check, e);
    for (int round = 0; app->options->fix && round < MOST_ROUNDS && mend_all(&mender); round++)
        healthy = check_diagnose(app, &out->variables, &out->check, e);
    out->variables = proc_environment(&(struct strings){0}, &out->variables);
    out->root = mender.roots.count == 1 ? mender.roots.items[0] : NULL;
    LIST_EACH (const char, variable, &out->variables) {
        const char *name = str_before(variable, "=");
        out->needs_env |= !str_equal(sys_env(name), variable + strlen(name) + 1);
    }
    out->needs_env &= !ci_passes_variables();
    return healthy && (!out->variables.count || ci_export(&out->variables, &out->ci_commands, e));
}
