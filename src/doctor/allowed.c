#include "doctor/allowed.h"

#include "catalog/settings.h"
#include "os/fs.h"
#include "os/proc.h"
#include "os/sys.h"

#include <string.h>

#define LINKER_PATHS "LD_LIBRARY_PATH DYLD_LIBRARY_PATH DYLD_FALLBACK_LIBRARY_PATH"
#define LINKER_SETTINGS                                                                            \
    "LD_PRELOAD LD_AUDIT LD_BIND_NOW LD_DYNAMIC_WEAK GLIBC_TUNABLES DYLD_INSERT_LIBRARIES"
#define LOADER_PATHS "OCL_ICD_VENDORS OCL_ICD_FILENAMES OPENCL_VENDOR_PATH"
/* The prefixes of the variables that loaders and stacks read. */
#define FAMILIES                                                                                   \
    "OCL_ICD_* OPENCL_* PYOPENCL_* OPENCV_OPENCL_* ONEAPI_* SYCL_* UR_* ZE_* ZEL_* LIBOMPTARGET_*"

static bool matches(const char *patterns, const char *name)
{
    struct strings each = str_split(patterns, " ");
    return str_glob_any(&each, name);
}

static void add_names(struct strings *names, const struct strings *variables)
{
    LIST_EACH (const char, variable, variables)
        list_add(names, str_before(variable, "="));
}

/* Every variable that the traits of a runtime or an add-on name. */
static struct strings names_in_traits(const struct catalog *catalog)
{
    struct runtime_list all = {0};
    struct strings names = {0};
    list_extend(&all, &catalog->known);
    list_extend(&all, &catalog->addons);
    LIST_EACH (const struct runtime, runtime, &all) {
        const char *single[] = {runtime->kernel_cache.variable, runtime->cores_variable,
                                runtime->offload_variable};
        for (size_t i = 0; i < COUNT(single); i++)
            if (single[i])
                list_add(&names, single[i]);
        add_names(&names, &runtime->settings);
        add_names(&names, &runtime->unsafe_settings);
        add_names(&names, &runtime->variables);
        add_names(&names, &runtime->advised_variables);
        add_names(&names, &runtime->kernel_cache.off);
    }
    return names;
}

static bool in_a_runtimes_family(const struct catalog *catalog, const char *name)
{
    const char *family = str_format("%s_", str_before(name, "_"));
    LIST_EACH (const struct runtime, runtime, &catalog->known)
        LIST_EACH (const char, setting, &runtime->settings)
            if (str_starts(setting, family) && str_starts(name, family))
                return true;
    return false;
}

static bool file_names(const char *path, const char *name)
{
    struct fs_view view = {0};
    bool found = fs_map(path, &view) && bytes_find(view.data, view.size, name, strlen(name) + 1);
    fs_unmap(&view);
    return found;
}

static bool is_read_by_opencl(const struct diagnosis *diagnosis, const char *name)
{
    struct strings files = str_split(diagnosis->loader.path, "");
    LIST_EACH (const struct entry, entry, &diagnosis->entries)
        files = str_union(&files, &entry->files);
    LIST_EACH (const struct module, module, &diagnosis->subject->process.modules)
        if (matches("libsycl.so* libur_* sycl*.dll", module->name))
            str_list_once(&files, module->real);
    LIST_EACH (const char, file, &files)
        if (file_names(file, name))
            return true;
    return false;
}

bool allowed_to_change(const struct diagnosis *diagnosis, const char *name)
{
    const struct catalog *catalog = diagnosis->probe->catalog;
    struct strings listed = names_in_traits(catalog);
    bool is_general = matches(FAMILIES, name);
    if (str_listed(&listed, name) || matches(LINKER_PATHS " " LINKER_SETTINGS, name) ||
        (is_general && settings_is_known(catalog, name)))
        return true;
    /* No list has every setting of every release. But a prefix alone proves nothing, since a script
     * may call its own folder OPENCL_BUILD. So the name must also appear in one of OpenCL's
     * libraries. */
    return (is_general || in_a_runtimes_family(catalog, name)) &&
           is_read_by_opencl(diagnosis, name);
}

/* Never unset these, since a script may delete the cache or the log that such a variable names. */
static bool names_an_output(const char *name)
{
    return matches("*_DIR *_LOG *_FILE", name);
}

struct removable allowed_to_remove(const struct diagnosis *diagnosis, const struct strings *env)
{
    struct strings current = sys_environment(), variables = proc_environment(&current, env);
    struct removable out = {0};
    LIST_EACH (const char, variable, &variables) {
        const char *name = str_before(variable, "=");
        if (*name && !names_an_output(name) && allowed_to_change(diagnosis, name))
            list_add(matches(LINKER_PATHS " " LOADER_PATHS, name) ? &out.paths : &out.settings,
                     name);
    }
    return out;
}
