#include "doctor/rules.h"

#include "base/path.h"
#include "doctor/allowed.h"
#include "doctor/experiment.h"
#include "doctor/repeats.h"
#include "host/job.h"
#include "host/libraries.h"
#include "os/fs.h"
#include "os/proc.h"
#include "os/sys.h"
#include "python/task_runners.h"

#include <string.h>

bool rule_musl_host(const struct diagnosis *diagnosis, struct finding *finding)
{
    const char *glibc = sys_target()->glibc_linker;
    const char *musl = NULL;
    struct strings names = fs_list("/lib");
    LIST_EACH (const char, name, &names)
        if (str_starts(name, "ld-musl-"))
            musl = path_join("/lib", name);
    /* Alpine's gcompat supplies the dynamic linker's name, but no glibc. */
    if (!glibc || diagnosis->healthy ||
        (fs_kind_followed(glibc) == FS_FILE && (!musl || host_system_library("libdl.so.2"))))
        return false;
    return found(finding, musl ? musl : glibc,
                 "this machine has no glibc%s, and every runtime, like the check, needs glibc",
                 musl ? ", only musl" : "") &&
           fixed_by(finding, "use an image with glibc, such as `container: debian:12`");
}

bool rule_loader_missing(const struct diagnosis *diagnosis, struct finding *finding)
{
    const char *package = sys_target()->loader_package;
    LIST_EACH (const struct link_fault, fault, &diagnosis->subject->process.faults)
        if (!diagnosis->healthy && fault->kind == LINK_MISSING &&
            subject_is_loader_name(fault->name))
            return found(finding, fault->name, "there is no usable ICD loader: %s is in none of %s",
                         fault->name, str_join(&fault->searched, ", ")) &&
                   fixed_by(finding, "run `ocl-setup install`, which supplies one" OR "%s",
                            package ? str_format("run `sudo apt-get install %s`", package)
                                    : "install a graphics driver that brings one");
    return false;
}

static bool is_intercepted(const struct diagnosis *diagnosis, struct finding *finding)
{
    const char *interceptor = diagnosis->all.listing.interceptor;
    if (!interceptor ||
        (!diagnosis->healthy &&
         !experiment_confirms(diagnosis, &(struct variation){.env = str_split("LD_PRELOAD", "")},
                              NULL)))
        return false;
    return found(finding, interceptor,
                 "%s answers OpenCL calls ahead of %s, because LD_PRELOAD loads it first%s",
                 interceptor, advice_loader(diagnosis),
                 diagnosis->healthy ? "" : "; without it a device works") &&
           fixed_by_variables(finding, str_split("LD_PRELOAD", ""), !diagnosis->healthy);
}

static bool fix_shadowing(const struct diagnosis *diagnosis, struct finding *finding,
                          const char *other)
{
    const struct module *winner = diagnosis->subject->loader;
    if (sys_target()->library_search == SEARCH_LOAD_LIBRARY)
        return fixed_by(finding, "Rename-Item %s OpenCL.dll.off", advice_word(winner->path));
    struct strings folder = str_split(path_parent(winner->path), "");
    const char *change = str_equal(winner->found_by, sys_target()->library_variable)
                             ? advice_library_path_without(diagnosis, &folder)
                             : str_format("LD_PRELOAD=%s", other);
    return fixed_by_variables(finding, str_split(change, ""), true);
}

bool rule_loader_shadowed(const struct diagnosis *diagnosis, struct finding *finding)
{
    const struct module *winner = diagnosis->subject->loader;
    if (diagnosis->healthy)
        finding->severity = SEVERITY_NOTE;
    if (winner && is_intercepted(diagnosis, finding))
        return true;
    if (!winner || diagnosis->healthy ||
        !str_equal(str_lower(path_name(winner->path)), str_lower(sys_target()->loader)))
        return false;
    struct strings others = host_find_libraries(sys_target()->loader), tried = {0};
    list_add(&tried, winner->real);
    LIST_EACH (const char, other, &others) {
        if (str_listed(&tried, fs_resolve(other)))
            continue;
        list_add(&tried, fs_resolve(other));
        finding->tested =
            experiment_confirms(diagnosis, &(struct variation){.loader = other}, NULL);
        if (finding->tested)
            return found(finding, winner->path,
                         "%s gives no working device, and %s does; the first wins because it is "
                         "found through %s",
                         sys_native_path(winner->path), sys_native_path(other), winner->found_by) &&
                   fix_shadowing(diagnosis, finding, other);
    }
    return false;
}

static const char *platforms_of(const struct listing *listing)
{
    struct strings names = {0};
    LIST_EACH (const struct device, device, &listing->devices)
        list_add(&names, device->platform->name);
    str_sort(&names);
    return str_join(&names, " and ");
}

struct restoring {
    const struct diagnosis *diagnosis;
    struct strings lost;
};

static bool shows_other_platforms(const void *context, bool changed)
{
    const struct restoring *restoring = context;
    struct variation listing = {.listing_suffices = true};
    if (changed)
        listing.env = restoring->lost;
    struct trial trial = experiment_run(restoring->diagnosis, &listing);
    return trial.passed && !str_equal(platforms_of(&trial.listing),
                                      platforms_of(&restoring->diagnosis->all.listing));
}

bool rule_dropped_variables(const struct diagnosis *diagnosis, struct finding *finding)
{
    struct task_runner_loss loss = task_runners_loss();
    struct strings lost = {0}, names = {0};
    LIST_EACH (const char, variable, &loss.env) {
        const char *name = str_before(variable, "=");
        if (proc_variable(&diagnosis->probe->env, name) || !allowed_to_change(diagnosis, name))
            continue;
        list_add(&lost, variable);
        list_add(&names, name);
    }
    const struct variation restored = {.env = lost, .listing_suffices = true};
    struct trial outside = lost.count ? experiment_run(diagnosis, &restored) : (struct trial){0};
    const char *platforms = platforms_of(&outside.listing);
    /* If a device works without the variables, they matter only if they make other drivers
     * appear. */
    finding->tested =
        outside.passed &&
        (diagnosis->healthy
             ? repeats_agree(shows_other_platforms, &(struct restoring){diagnosis, lost},
                             REPEATS_OF_CHECK) &&
                   experiment_passes(diagnosis, &(struct variation){.env = lost}, NULL)
             : experiment_confirms(diagnosis, &restored, NULL));
    return finding->tested &&
           found(finding, str_join(&names, ", "), "%s has dropped %s. With them, a program gets %s",
                 loss.tool, str_join(&names, ", "), platforms) &&
           fixed_by(finding, "%s%s%s", loss.before, str_join(&names, loss.between), loss.after);
}

bool rule_vendors_missing(const struct diagnosis *diagnosis, struct finding *finding)
{
    const char *name = diagnosis->loader.chosen_by, *place = diagnosis->loader.place;
    /* Skip a bare name, which ocl-icd looks for elsewhere, and a list, which rule_dialect
     * handles. */
    if (diagnosis->healthy || !name || !place || fs_kind_followed(place) != FS_MISSING ||
        fs_blocked_part(place) || strchr(place, ':') ||
        (!strchr(place, '/') && strchr(place, '.')) || strstr(path_name(place), ".so"))
        return false;
    (void)found(finding, name, "%s names %s, which does not exist, and %s reads nothing else", name,
                place, advice_loader(diagnosis));
    struct strings unset = str_split(name, "");
    /* If a device works without the variable, it only hides a driver. rule_other_folder repairs
     * that. */
    if (experiment_passes(diagnosis, &(struct variation){.env = unset}, NULL))
        return false;
    LIST_EACH (const struct entry, entry, &diagnosis->entries) {
        if (!entry->root || !entry->alone.passed)
            continue;
        finding->tested = experiment_confirms(
            diagnosis, &(struct variation){.registered = entry->library}, entry);
        finding->remedy = (struct remedy){REMEDY_REFRESH, .path = entry->root};
        return fixed_by(finding, "%s && %s", advice_unset(&unset), host_eval_command(entry->root));
    }
    return fixed_by(finding, "%s && ocl-setup install", advice_unset(&unset));
}

static bool is_registered(const struct diagnosis *diagnosis, const char *library)
{
    LIST_EACH (const struct entry, entry, &diagnosis->entries)
        if (str_listed(&entry->files, fs_resolve(library)))
            return true;
    return false;
}

/* A container runtime mounts a GPU's libraries, and leaves the .icd file to the image. */
bool rule_unregistered(const struct diagnosis *diagnosis, struct finding *finding)
{
    static const char *const GPU_DRIVERS[] = {"libnvidia-opencl.so.1", "libamdocl64.so",
                                              "libigdrcl.so", "libmali.so"};
    if (diagnosis->healthy || diagnosis->wanted || sys_target()->library_search != SEARCH_LD_SO)
        return false;
    for (size_t i = 0; i < COUNT(GPU_DRIVERS); i++) {
        const char *library = host_find_library(GPU_DRIVERS[i]);
        if (!library || is_registered(diagnosis, library) ||
            !experiment_passes(diagnosis, &(struct variation){.driver = library}, NULL))
            continue;
        /* Register it by name and not by path, so that the entry survives an update of the
         * driver. */
        finding->remedy = (struct remedy){REMEDY_REGISTER, .value = GPU_DRIVERS[i]};
        return found(finding, library,
                     "the driver %s computes correctly, but no .icd file names it, so no loader "
                     "finds it",
                     library) &&
               fixed_by(finding, "%s", advice_register(diagnosis, GPU_DRIVERS[i]));
    }
    return false;
}

bool rule_no_runtime(const struct diagnosis *diagnosis, struct finding *finding)
{
    struct strings idle = {0};
    if (diagnosis->healthy || diagnosis->all.listing.devices.count ||
        rule_dropped_variables(diagnosis, &(struct finding){0}))
        return false;
    LIST_EACH (const struct entry, entry, &diagnosis->entries) {
        const struct trial *own = entry_own_trial(entry);
        if (entry->blocked || entry->nearby || entry->flaw || entry->faults.count ||
            own->listing.devices.count || own->failure.fault ||
            (entry->library && entry_runtime(diagnosis, entry)))
            return false;
        if (entry->library)
            list_add(&idle, sys_native_path(entry->library));
    }
    const char *loader =
        diagnosis->loader.path ? sys_native_path(diagnosis->loader.path) : sys_target()->loader;
    if (!diagnosis->loader.path)
        (void)found(finding, loader, "no OpenCL runtime is installed");
    else if (idle.count)
        (void)found(finding, loader, "the loader %s has only drivers with no device here: %s",
                    loader, str_join(&idle, ", "));
    else
        (void)found(finding, loader,
                    "the loader %s finds no OpenCL platform: no runtime is registered", loader);
    return fixed_by(finding, "run `ocl-setup install`");
}

bool rule_variable_breaks_loader(const struct diagnosis *diagnosis, struct finding *finding)
{
    struct strings names = diagnosis->healthy || diagnosis->all.passed
                               ? (struct strings){0}
                               : experiment_variables(diagnosis, experiment_start(diagnosis, NULL));
    return names.count &&
           found(finding, str_join(&names, ", "), "a device works without %s, and not with it%s%s",
                 advice_variables(diagnosis, &names), diagnosis->all.failure.fault ? ": " : "",
                 diagnosis->all.failure.fault ? diagnosis->all.failure.message : "") &&
           fixed_by_variables(finding, names, true);
}

bool rule_check_failed(const struct diagnosis *diagnosis, struct finding *finding)
{
    const char *loader =
        diagnosis->loader.path ? sys_native_path(diagnosis->loader.path) : sys_target()->loader;
    const struct outcome *failure = &diagnosis->all.failure;
    if (diagnosis->healthy)
        return false;
    (void)found(finding, loader, "through %s, no device works%s%s%s%s", loader,
                failure->fault ? ": " : "", failure->fault ? failure->message : "",
                failure->log && *failure->log ? "\n" : "", failure->log ? failure->log : "");
    LIST_EACH (const struct entry, entry, &diagnosis->entries)
        if (entry->alone.passed && !entry_is_listed(entry))
            finding->cause =
                str_format("%s\n%s works alone, but the loader does not list it%s", finding->cause,
                           sys_native_path(entry->library),
                           diagnosis->loader.finds_drivers ? "" : ", and is not an ICD loader");
    return fixed_by(finding, "run `ocl-setup install --only`" OR REPORT_IT);
}
