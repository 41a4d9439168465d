#include "app/reproduce.h"

#include "base/path.h"
#include "catalog/settings.h"
#include "host/cpu.h"
#include "host/cpu_target.h"
#include "host/drivers.h"
#include "host/libraries.h"
#include "host/python.h"
#include "os/fs.h"
#include "os/proc.h"
#include "os/sha256.h"
#include "os/sys.h"
#include "replay/lock.h"
#include "replay/venv.h"
#include "wire/variables.h"

#include <string.h>

#define unmatched(replay, ...) list_add(&(replay)->unmatched, str_format(__VA_ARGS__))

/* A report's pins could name any package and run it as a driver. So they count only as far as the
 * catalogue, or the index by our own recipe, gives the same bytes. */
static bool vouch(struct app *app, const struct request *request, const struct release *theirs,
                  const struct release **ours, struct err *e)
{
    struct release_list candidates = catalog_candidates(request, sys_target());
    LIST_EACH (const struct release, release, &candidates)
        if (release_within(theirs, *ours = release))
            return true;
    *ours = theirs;
    if (app->options->trust)
        return true;
    if (!candidates.count && theirs->origin != ORIGIN_ARCHIVE) {
        struct fetcher fetcher;
        struct choice choice;
        bool ok = app_fetcher(app, &fetcher, e) &&
                  choose(&(struct chooser){app, &fetcher, sys_target(), .need_loader = true},
                         request, &choice, e);
        fetcher_release(&fetcher);
        if (!ok || release_within(theirs, *ours = choice.offer.release))
            return ok;
    }
    err_set(e, ERR_USAGE,
            "the report's %s %s has packages that neither the catalogue nor your index vouches for",
            theirs->runtime, theirs->version);
    return err_fix(e, "they would run as you; if you trust the report's author, pass --trust");
}

/* Turns one of the report's runtimes into a request, and pins it if it can be had here. */
static bool request_for(struct app *app, const cJSON *runtime, const struct release_list *releases,
                        struct replay *out, struct request *request, struct err *e)
{
    const char *name = json_text(runtime, "name"), *version = json_text(runtime, "version");
    const struct runtime *known = catalog_runtime(&app->catalog, name);
    *request = (struct request){known, version && path_is_plain_name(version) ? version : NULL};
    if (!known || known->addon) {
        unmatched(out, "the driver %s, which is not one of ours", name ? name : "with no name");
        request->runtime = NULL;
        return true;
    }
    LIST_EACH (const struct release, release, releases) {
        if (!str_equal(release->runtime, name) || !str_equal(release->target, sys_target()->name))
            continue;
        struct release_list one = {0};
        const struct release *pinned = NULL;
        request->version = release->version;
        if (!vouch(app, request, release, &pinned, e))
            return false;
        list_add(&one, pinned);
        return lock_apply(&app->catalog, &one, &(struct request_list){0}, e);
    }
    unmatched(out,
              "the bytes of %s, which the report does not pin for this system; using %s from here",
              name, request->version ? request->version : "the newest");
    return true;
}

/* Several runtimes share a folder of .icd files. */
static bool merge_vendors(const char *store, const struct run_list *runs, struct strings *env,
                          struct err *e)
{
    struct strings libraries = {0};
    LIST_EACH (const struct run, run, runs)
        list_add(&libraries, sys_native_path(receipt_library(&run->acquired.receipt)));
    if (sys_target()->registration == REGISTER_REGISTRY || runs->count < 2)
        return true;
    const char *folder =
        str_format("%s/vendors-%.12s", store, sha256_of_text(str_join(&libraries, "\n")));
    LIST_EACH (const struct run, run, runs)
        if (!writer_write_text((struct writer){0},
                               path_join(folder, icd_file_name(run->acquired.runtime->name)),
                               str_format("%s\n", receipt_library(&run->acquired.receipt)), e))
            return false;
    list_add(env, str_format("OCL_ICD_VENDORS=%s", host_vendors_value(folder)));
    return true;
}

static bool get_runtimes(struct app *app, const cJSON *report, const char *store,
                         struct replay *out, struct err *e)
{
    struct release_list releases = {0};
    struct run_list runs = {0};
    if (!lock_parse(json_get(report, "lock"), &releases, e))
        return err_wrap(e, "cannot use the report's lock");
    JSON_EACH (runtime, json_get(report, "runtimes")) {
        struct request request;
        struct run *run = MEM_NEW(struct run);
        if (!request_for(app, runtime, &releases, out, &request, e) ||
            (request.runtime && !run_prepare(app, &request, run, e)))
            return false;
        if (request.runtime)
            list_add(&runs, run);
    }
    if (!runs.count) {
        err_set(e, ERR_USAGE, "the report has no runtime that ocl-setup can install");
        return err_fix(e, "`ocl-setup diff` compares it with this machine");
    }
    out->run = *(struct run *)runs.items[0];
    size_t devices = (size_t)cJSON_GetArraySize(json_get(json_get(report, "check"), "devices"));
    if (devices > runs.count)
        unmatched(out, "%zu other device(s) that the report's job saw", devices - runs.count);
    return merge_vendors(store, &runs, &out->run.env, e);
}

static void set(struct replay *out, const char *name, const char *value)
{
    list_add(&out->variables, str_format("%s=%s", name, value));
}

static void match_variables(const struct app *app, const cJSON *theirs, struct replay *out)
{
    struct strings names = settings_all(&app->catalog);
    struct strings wiring = str_split("OCL_ICD_VENDORS OCL_ICD_FILENAMES OPENCL_VENDOR_PATH "
                                      "ZEL_LIBRARY_PATH LD_LIBRARY_PATH",
                                      " ");
    LIST_EACH (const char, name, &names)
        if (settings_is_cache_folder(&app->catalog, name))
            list_add(&wiring, name);
    LIST_EACH (const char, name, &names)
        if (!str_listed(&wiring, name) && sys_env(name) && !json_text(theirs, name) &&
            str_equal(proc_variable(&out->run.env, name), sys_env(name)) &&
            !variables_is_our_selector(&out->run.env, name))
            list_add(&out->run.env, name);
    JSON_EACH (variable, theirs) {
        const char *name = variable->string, *value = cJSON_GetStringValue(variable);
        if (!name || !value || str_listed(&wiring, name))
            continue;
        if (settings_is_harmless(&app->catalog, name, value) ||
            (app->options->trust && path_is_plain_name(name)))
            set(out, name, value);
        else
            unmatched(out,
                      "the variable %s, which is not safe to take from a report without --trust",
                      name);
    }
    /* Ours would outrank the job's own. */
    if (json_text(theirs, "PYOPENCL_CTX") && !json_text(theirs, "PYOPENCL_TEST"))
        list_add(&out->run.env, "PYOPENCL_TEST");
}

static void set_unless_given(const cJSON *given, struct replay *out, const char *name,
                             const char *value)
{
    if (!json_text(given, name))
        set(out, name, value);
}

static void match_cpu(const struct app *app, const cJSON *report, struct replay *out)
{
    const cJSON *cpu = json_get(report, "cpu"), *given = json_get(report, "variables");
    struct strings features = json_texts(json_get(cpu, "features")), own = host_cpu().features;
    const struct cpu_target *theirs = cpu_target_of(&features), *ours = cpu_target_of(&own);
    if (theirs && ours && theirs > ours) {
        struct strings variables = cpu_target_all_variables(theirs, &app->catalog);
        LIST_EACH (const char, variable, &variables) {
            const char *name = str_before(variable, "=");
            set_unless_given(given, out, name, variable + strlen(name) + 1);
        }
    } else if (theirs && theirs != ours) {
        unmatched(out, "the CPU target %s; this CPU has %s", theirs->name,
                  ours ? ours->name : "none that is known");
    }
    unsigned long long cores = json_size(cpu, "cores");
    struct strings limits = settings_core_limits(&app->catalog);
    out->cores = cores < sys_cores() ? (unsigned)cores : 0;
    /* Only some runtimes follow the affinity mask. */
    LIST_EACH (const char, name, &limits)
        if (out->cores)
            set_unless_given(given, out, name, str_format("%llu", cores));
    if (cores > sys_cores())
        unmatched(out, "%llu cores; this machine has %u", cores, sys_cores());
}

/* Only NAME==VERSION, and only wheels, so that a report can give no URL, option or build script. */
static struct strings requirements_of(const cJSON *python, struct replay *out)
{
    struct strings requirements = {0}, local = json_texts(json_get(python, "local"));
    JSON_EACH (package, json_get(python, "packages")) {
        const char *name = package->string, *version = cJSON_GetStringValue(package);
        if (!name || str_equal(name, "pip"))
            continue;
        if (version && path_is_plain_name(name) && path_is_plain_name(version) &&
            !str_listed(&local, name))
            list_add(&requirements, str_format("%s==%s", name, version));
        else
            unmatched(out, "the Python package %s, which did not come from an index", name);
    }
    return requirements;
}

static bool install_wheels(struct venv *venv, const struct strings *requirements, struct err *e)
{
    struct strings words = str_split("--no-deps --only-binary=:all:", " ");
    list_extend(&words, requirements);
    return !requirements->count || venv_install(venv, &words, e);
}

static bool fill_venv(const struct app *app, struct venv *venv, const char *version,
                      const struct strings *requirements, struct replay *out, struct err *e)
{
    struct strings parts = str_split(version, ".");
    const char *python = NULL,
               *minor = str_format("%s.%s", (char *)parts.items[0], (char *)parts.items[1]);
    size_t complaints = out->unmatched.count;
    say_step(app->events, "Building a Python %s environment with %s", minor,
             str_join(requirements, " "));
    if (!venv_find_python(venv, minor, &python, e) || !venv_create(venv, python, e))
        return false;
    bool together = install_wheels(venv, requirements, e);
    LIST_EACH (const char, requirement, requirements) {
        struct strings one = str_split(requirement, "");
        if (!together && !install_wheels(venv, &one, e))
            unmatched(out, "the Python package %s, for which your index has no wheel", requirement);
    }
    return out->unmatched.count > complaints ||
           writer_write_text((struct writer){0}, path_join(venv->folder, "complete"), "", e);
}

static void match_python(const struct app *app, const cJSON *python, const char *store,
                         struct replay *out)
{
    const char *version = json_text(python, "version");
    if (!json_flag(python, "rebuild") || !version || !str_glob("3.*", version) ||
        version[strspn(version, "0123456789.")] || str_split(version, ".").count < 2)
        return;
    struct strings requirements = requirements_of(python, out);
    const char *key = sha256_of_text(str_format("%s %s", version, str_join(&requirements, " ")));
    struct venv venv = {str_format("%s/venv-%.12s", store, key), store,
                        .offline = app->options->offline};
    struct err e = {0};
    if (app->options->dry_run) {
        say_step(app->events, "Python %s would get %s", version, str_join(&requirements, " "));
        return;
    }
    bool ok = fs_kind(path_join(venv.folder, "complete")) == FS_FILE ||
              fill_venv(app, &venv, version, &requirements, out, &e);
    buf_release(&venv.log);
    if (!ok) {
        unmatched(out, "the Python environment: %s", e.message);
        return;
    }
    out->python = venv_python(&venv);
    venv_activate(&venv, &out->run.env);
    const char *got =
        json_text(python_inventory(out->python, &out->run.env, app->options->timeout), "version");
    if (!str_equal(got, version))
        unmatched(out, "Python %s; this one is %s", version, got ? got : "broken");
}

static void match_system(const cJSON *report, struct replay *out)
{
    const cJSON *os = json_get(report, "os");
    const char *target = json_text(os, "target"), *glibc = json_text(os, "glibc"),
               *ours = host_glibc();
    if (target && !str_equal(target, sys_target()->name))
        unmatched(out, "the system %s; this is %s", target, sys_target()->name);
    if (glibc && ours && !str_equal(glibc, ours))
        unmatched(out, "glibc %s; this machine has %s", glibc, ours);
}

bool app_prepare_replay(struct app *app, struct replay *out, struct err *e)
{
    const cJSON *report = NULL;
    const char *root = NULL;
    *out = (struct replay){0};
    if (!stored_read(app->options->files.items[0], "report", &report, e) ||
        !app_job_root(app, &root, e))
        return false;
    const char *store = app_environments(root);
    match_system(report, out);
    if (!get_runtimes(app, report, store, out, e))
        return false;
    match_variables(app, json_get(report, "variables"), out);
    match_cpu(app, report, out);
    list_extend(&out->run.env, &out->variables);
    if (!app->options->dry_run && !store_lock((struct writer){0}, store, app->events, e))
        return false;
    match_python(app, json_get(report, "python"), store, out);
    fs_unlock(store);
    return true;
}
