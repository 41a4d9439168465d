#include "doctor/launches.h"

#include "base/path.h"
#include "host/drivers.h"
#include "os/fs.h"
#include "os/proc.h"
#include "os/sha256.h"
#include "os/sys.h"

#include <string.h>

static bool put(const char *path, const void *data, size_t size)
{
    struct err e = {0};
    return fs_make_folders(path_parent(path), &e) && fs_write(path, data, size, &e);
}

static bool put_replay_program(const char *path)
{
    return put(path, replay_image, replay_image_size) && fs_set_mode(path, 0700, &(struct err){0});
}

/* The layer to put in front of `library`. If that is a layer already, a sanitizing layer replaces
 * it and keeps its profile. */
static struct layer layer_before(const struct counting *counting, const char *library)
{
    const char *driver = layer_read_driver(library);
    const struct runtime *runtime = catalog_recognise(counting->catalog, path_name(driver));
    if (!counting->sanitizer || !runtime || !catalog_runtime(counting->catalog, runtime->name))
        return (struct layer){.driver = library};
    struct layer layer = *counting->sanitizer;
    layer.driver = driver;
    layer.runtime = runtime;
    if (str_equal(driver, library))
        layer.profile = NULL;
    if (runtime->simulator.log_variable) {
        layer.simulator = NULL;
        layer.simulator_driver = NULL;
    }
    return layer;
}

/* The library to give a loader in place of `driver`. All layers of one run share a record. */
static const char *layer_for(struct counting *counting, const char *driver)
{
    const char *folder = str_format("%s/%.12s", counting->folder, sha256_of_text(driver));
    struct layer layer = layer_before(counting, driver);
    layer.record = counting->folder;
    layer.library = layer_library(folder, layer.driver);
    const char *settings = layer_settings(&layer);
    if (put(layer_settings_path(layer.library), settings, strlen(settings)) &&
        put(layer.library, layer_image, layer_image_size) &&
        (!layer.simulator || put_replay_program(layer_replay_program(layer.library))))
        return layer.library;
    counting->has_gaps = true;
    return driver;
}

long long launches_counted(const struct counting *counting)
{
    long long count = (long long)record_read(counting->folder).launches;
    return !count && counting->has_gaps ? LAUNCHES_UNKNOWN : count;
}

/* The command may use another loader than the check did. If no variable is set, conda's loader
 * reads the environment's own vendors folder and its subfolders. */
static struct strings vendors_places(const struct loader *loader, const struct strings *env)
{
    struct strings places = str_split(loader->place, ""), all = {0};
    const char *conda = proc_variable(env, "CONDA_PREFIX");
    if (conda && *conda && !loader->chosen_by)
        str_list_once(&places, fs_resolve(path_join(conda, PREFIX_VENDORS)));
    LIST_EACH (const char, place, &places) {
        struct strings names = fs_list(place);
        list_add(&all, place);
        LIST_EACH (const char, name, &names)
            if ((loader->recursive || !str_equal(place, loader->place)) &&
                fs_kind_followed(path_join(place, name)) == FS_FOLDER)
                list_add(&all, path_join(place, name));
    }
    return all;
}

static void replace_vendors(struct counting *counting, const struct loader *loader,
                            const struct strings *env)
{
    const char *folder = path_join(counting->folder, "vendors");
    struct strings places = vendors_places(loader, env), drivers = {0};
    LIST_EACH (const char, place, &places) {
        struct icd_list icds = host_read_vendors(place);
        LIST_EACH (const struct icd, icd, &icds) {
            if (str_listed(&drivers, icd->real))
                continue;
            list_add(&drivers, icd->real);
            const char *line = str_format("%s\n", layer_for(counting, icd->library));
            counting->has_gaps |=
                !put(str_format("%s/%zu.icd", folder, drivers.count), line, strlen(line));
        }
    }
    if (drivers.count)
        list_add(&counting->env, str_format("OCL_ICD_VENDORS=%s/", folder));
}

static void replace_filenames(struct counting *counting, const struct strings *env)
{
    const char *separator = sys_target()->list_separator;
    struct strings drivers = str_split(proc_variable(env, "OCL_ICD_FILENAMES"), separator),
                   layers = {0};
    LIST_EACH (const char, driver, &drivers)
        list_add(&layers, sys_native_path(layer_for(
                              counting, strpbrk(driver, "/\\") ? fs_resolve(driver) : driver)));
    if (layers.count)
        list_add(&counting->env, str_format("OCL_ICD_FILENAMES=%s", str_join(&layers, separator)));
}

/* Whether the loader finds a working driver in a way that no variable can override. */
static bool has_fixed_driver(const struct diagnosis *diagnosis)
{
    const char *extra = diagnosis->loader.extra_folder;
    LIST_EACH (const struct entry, entry, &diagnosis->entries)
        if (entry->read && entry->together.passed &&
            (entry->kind == ENTRY_REGISTRY || entry->kind == ENTRY_UNKNOWN ||
             (extra && path_within(entry->place, extra))))
            return true;
    return false;
}

struct counting launches_prepare(const struct diagnosis *diagnosis, const struct strings *env,
                                 const char *folder, const struct layer *sanitizer)
{
    const struct subject *subject = diagnosis->subject;
    struct counting counting = {folder, .has_gaps = has_fixed_driver(diagnosis), sanitizer,
                                diagnosis->probe->catalog};
    struct loader loader = {.place = SYSTEM_VENDORS, .knows_vendors = true};
    struct strings whole = {0};
    /* Python's start-up code may be what names the drivers. */
    if (subject->python)
        list_extend(&whole, &subject->python->env);
    list_extend(&whole, env);
    if (subject->loader)
        loader = loader_describe(subject->loader, &whole);
    counting.has_gaps |= loader.elevated || !(loader.knows_vendors || loader.knows_filenames);
    if (sys_target()->registration == REGISTER_ICD_FILES)
        replace_vendors(&counting, &loader, &whole);
    replace_filenames(&counting, &whole);
    return counting;
}
