#include "app/doctor.h"

#include "app/acquire.h"
#include "app/doctor_command.h"
#include "app/env.h"
#include "base/path.h"
#include "host/libraries.h"
#include "host/python.h"
#include "os/fs.h"
#include "os/proc.h"
#include "os/sha256.h"
#include "os/sys.h"
#include "plan/hook.h"
#include "plan/variables.h"
#include "probe/caches.h"
#include "resolve/environment.h"
#include "resolve/faults.h"
#include "resolve/location.h"

#include <string.h>

/* One repair can uncover the next fault, as when it makes a file readable. */
enum { MOST_ROUNDS = 4 };

struct fixing {
    const struct app *app;
    struct transaction transaction;
    struct doctor_result *result;
    struct strings roots; /* the roots that have given variables */
    struct strings tried;
};

static void add_variables(struct fixing *fixing, const char *root, const struct strings *variables)
{
    LIST_EACH (const char, variable, variables)
        if (!variables_is_selector(variable))
            list_add(&fixing->result->variables, variable);
    str_list_once(&fixing->roots, root);
}

static bool open_root(struct fixing *fixing, enum scope scope, struct place *place, struct err *e)
{
    struct transaction *transaction = &fixing->transaction;
    return resolve_place(&transaction->state, scope, NULL, transaction->events, place, e) &&
           acquire_root(fixing->app, transaction, place, true, e);
}

static bool make_repairs(struct fixing *fixing, const struct place *place,
                         struct repair_list repairs, struct err *e)
{
    struct plan plan = {0};
    plan_repairs(&fixing->transaction.state.machine, &place->store, &repairs, &plan);
    return transaction_apply(&fixing->transaction, &plan, e);
}

static struct repair_list one(struct repair repair)
{
    struct repair_list repairs = {0};
    list_add(&repairs, MEM_COPY(&repair));
    return repairs;
}

static const char *stem_of(const char *library)
{
    const char *name = str_lower(str_slice(path_name(library), strcspn(path_name(library), ".")));
    return str_format("%s_%.6s", path_is_plain_name(name) ? str_replace(name, "-", "_") : "driver",
                      sha256_of_text(library));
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

static bool wire_driver(struct fixing *fixing, const char *library, const char **done,
                        struct err *e)
{
    struct runtime runtime = {stem_of(library), path_name(library), .licence = ""};
    struct tree *tree = MEM_NEW(struct tree);
    struct wiring_goal goal = {0};
    struct wiring_outcome outcome;
    struct plan plan = {0};
    /* With .icd files, the caller has already ruled out the system's folder, so use job scope. */
    if (!open_root(fixing, sys_target()->registration == REGISTER_REGISTRY ? SCOPE_AUTO : SCOPE_JOB,
                   &goal.place, e) ||
        (goal.place.system &&
         !make_repairs(fixing, &goal.place,
                       one((struct repair){REPAIR_SAVE_VALUE, .path = library}), e)) ||
        !resolve_found(&(struct found_runtime){MEM_COPY(&runtime), .library = library},
                       goal.place.store.root, tree, e))
        return false;
    plan_tree(&goal.place.store, tree, &plan);
    list_add(&goal.runtimes, tree);
    if (!transaction_apply(&fixing->transaction, &plan, e) ||
        !acquire_wiring(&fixing->transaction, &goal, &outcome, e))
        return false;
    if (!goal.place.system)
        add_variables(fixing, goal.place.store.root, &outcome.variables);
    *done = str_format("wired %s %s", sys_native_path(library),
                       goal.place.system ? "in " VENDORS_KEY : "through variables");
    return true;
}

static bool refresh(struct fixing *fixing, const char *root, const char **done, struct err *e)
{
    struct app there = *fixing->app;
    struct strings variables = {0};
    there.root = there.root_as_given = root;
    if (!app_env(&there, &variables, e))
        return false;
    add_variables(fixing, root, &variables);
    *done = str_format("brought the variables of %s up to date", sys_native_path(root));
    return true;
}

/* Empty if the driver must be wired instead. */
static struct repair_list repairs_for(const struct fixing *fixing, const struct remedy *remedy,
                                      const char **done)
{
    const struct diagnosis *diagnosis = fixing->result->check.diagnosis;
    const struct machine *machine = &fixing->transaction.state.machine;
    struct repair_list repairs = {0};
    const char *path = remedy->path;
    struct hook hook;
    switch (remedy->kind) {
    case REMEDY_OPEN_UP:
        *done = str_format("let all users read %s", path);
        return one((struct repair){REPAIR_OPEN_UP, .path = fs_resolve(path)});
    case REMEDY_HOOK:
        *done = str_format("wrote %s", sys_native_path(path));
        hook = hook_inspect(diagnosis->subject->python);
        return one(
            (struct repair){REPAIR_WRITE, path,
                            hook_text(machine, &hook, &(struct wiring){0}, &(struct strings){0})});
    case REMEDY_ALIAS:
        *done = str_format("made %s a link to %s", path, remedy->value);
        return one((struct repair){REPAIR_LINK, path, remedy->value});
    case REMEDY_JOIN_COPIES:
        *done = str_format("made links of the copies in %s", path);
        environment_join_copies(path, &repairs);
        return repairs;
    case REMEDY_VARIABLE:
        *done = str_format("set %s", remedy->value);
        return one((struct repair){REPAIR_VARIABLE, .value = remedy->value});
    default:
        path = icd_to_write(diagnosis, remedy);
        if (!path || !repair_is_possible(machine, path))
            return repairs;
        *done = str_format("wrote %s, which names %s", path, remedy->value);
        return one((struct repair){REPAIR_WRITE, path, str_format("%s\n", remedy->value)});
    }
}

static bool drop_entries(struct fixing *fixing, const struct remedy *remedy, const char **done,
                         struct err *e)
{
    struct plan plan = {0};
    struct step *step = plan_step(&plan, STEP_DROP_ENTRIES);
    LIST_EACH (const struct runtime, runtime, &fixing->app->catalog.known) {
        struct bad_entry_list bad = str_equal(runtime->name, remedy->value)
                                        ? caches_bad_entries(&runtime->kernel_cache, remedy->path)
                                        : (struct bad_entry_list){0};
        LIST_EACH (const struct bad_entry, entry, &bad)
            str_list_once(&step->folders, entry->folder);
    }
    *done = str_format("removed the damaged entries of %s", remedy->path);
    return transaction_apply(&fixing->transaction, &plan, e);
}

static bool fix(struct fixing *fixing, const struct remedy *remedy, const char **done,
                struct err *e)
{
    struct place place;
    if (remedy->kind == REMEDY_DROP_ENTRIES)
        return drop_entries(fixing, remedy, done, e);
    if (remedy->kind == REMEDY_REFRESH)
        return refresh(fixing, remedy->path, done, e);
    if (!open_root(fixing, SCOPE_AUTO, &place, e))
        return false;
    struct repair_list repairs = repairs_for(fixing, remedy, done);
    if (!repairs.count && (remedy->kind == REMEDY_REGISTER || remedy->kind == REMEDY_REWRITE)) {
        const char *library = remedy->value,
                   *found = strpbrk(library, "/\\") ? library : host_find_library(library);
        return wire_driver(fixing, fs_resolve(found ? found : library), done, e);
    }
    if (!make_repairs(fixing, &place, repairs, e))
        return false;
    struct strings variables = str_split(remedy->value, "");
    if (remedy->kind == REMEDY_VARIABLE)
        add_variables(fixing, place.store.root, &variables);
    return true;
}

/* True if anything has changed. */
static bool fix_all(struct fixing *fixing)
{
    bool changed = false;
    LIST_EACH (const struct finding, finding, &fixing->result->check.findings) {
        const struct remedy *remedy = &finding->remedy;
        const char *key = remedy->kind == REMEDY_REGISTER
                              ? remedy->value
                              : str_format("%s %s", finding->id, finding->subject);
        bool needless = finding->severity == SEVERITY_NOTE && remedy->kind != REMEDY_JOIN_COPIES;
        if (!remedy->kind || needless || str_listed(&fixing->tried, key))
            continue;
        list_add(&fixing->tried, key);
        struct repair_note *note = MEM_NEW(struct repair_note);
        struct err e = {0};
        note->finding = finding;
        note->ok = fix(fixing, remedy, &note->done, &e);
        note->done = note->ok ? note->done : e.message;
        transaction_unlock(&fixing->transaction);
        list_add(&fixing->result->repairs, note);
        changed |= note->ok;
    }
    return changed;
}

bool app_doctor(const struct app *app, const struct doctor_request *request,
                struct doctor_result *out, struct err *e)
{
    *out = (struct doctor_result){0};
    if (request->command.count && !host_find_program(request->command.items[0]))
        return err_set(e, ERR_USAGE, "there is no program '%s'", request->command.items[0]);
    if (request->command.count)
        say_step(app->events, "If the command fails, it will run several times more.");
    struct fixing fixing = {
        app,
        app_begin(app, (struct state_query){.level_zero_loader = request->check.level_zero_loader},
                  false),
        .result = out};
    struct transaction *transaction = &fixing.transaction;
    const struct checker checker = app_checker(app, &transaction->state, &request->check);
    bool healthy = check_diagnose(&checker, &out->variables, &out->check, e);
    for (int round = 0; request->fix && round < MOST_ROUNDS && fix_all(&fixing); round++)
        healthy = check_diagnose(&checker, &out->variables, &out->check, e);
    healthy = healthy && faults_vet_in_use(&transaction->state, e);

    out->variables = proc_environment(&(struct strings){0}, &out->variables);
    struct err failure = {0};
    if (request->command.count && out->check.diagnosis &&
        !doctor_command(app, request, out, &failure))
        healthy = err_store(e, failure);
    out->root = fixing.roots.count == 1 ? fixing.roots.items[0] : NULL;
    LIST_EACH (const char, variable, &out->variables) {
        const char *name = str_before(variable, "=");
        out->needs_env |= !transaction->state.machine.ci &&
                          !str_equal(sys_env(name), variable + strlen(name) + 1);
    }
    struct plan export = {0};
    if (out->variables.count)
        plan_step(&export, STEP_EXPORT)->variables = out->variables;
    healthy = healthy && transaction_apply(transaction, &export, e);
    out->ci_commands = transaction->ci_commands;
    return healthy;
}
