#include "host/loader.h"

#include "base/path.h"
#include "host/drivers.h"
#include "os/fs.h"
#include "os/proc.h"
#include "os/sys.h"

#include <string.h>

static const char *find(const struct fs_view *view, const char *text)
{
    return bytes_find(view->data, view->size, text, strlen(text));
}

static const char *own_folder(const struct fs_view *view)
{
    static const char TAIL[] = "/OpenCL/vendors";
    const char *end = find(view, TAIL), *start = end;
    while (start && start > (const char *)view->data && start[-1])
        start--;
    if (!start || *start != '/')
        return SYSTEM_VENDORS;
    return fs_resolve(str_slice(start, (size_t)(end - start) + strlen(TAIL)));
}

static void choose_place(struct loader *loader, const struct strings *env, bool knows_vendor_path)
{
    const char *vendors = loader->knows_vendors ? proc_variable(env, "OCL_ICD_VENDORS") : NULL;
    const char *path = knows_vendor_path ? proc_variable(env, "OPENCL_VENDOR_PATH") : NULL;
    loader->place = loader->own_folder;
    if (path && *path) {
        loader->chosen_by = "OPENCL_VENDOR_PATH";
        loader->place = path;
    }
    if (vendors && (*vendors || loader->khronos)) {
        loader->chosen_by = "OCL_ICD_VENDORS";
        bool usable = !loader->khronos || (*vendors && fs_kind_followed(vendors) != FS_FILE);
        usable &= !loader->needs_slash || str_ends(vendors, "/");
        loader->place = usable ? vendors : NULL;
    }
}

struct loader loader_describe(const struct module *module, const struct strings *env)
{
    struct loader loader = {.path = module->path};
    struct fs_view view = {0};
    fs_map(module->binary.filter ? module->binary.filter : module->path, &view);
    bool knows_vendor_path = find(&view, "OPENCL_VENDOR_PATH");
    loader.knows_vendors = find(&view, "OCL_ICD_VENDORS");
    loader.knows_filenames = find(&view, "OCL_ICD_FILENAMES");
    loader.finds_drivers = loader.knows_vendors || loader.knows_filenames ||
                           find(&view, "/OpenCL/vendors") || find(&view, "OpenCL\\Vendors");
    loader.khronos = !knows_vendor_path && !find(&view, "OCL_ICD_ASSUME_ICD_EXTENSION");
    loader.needs_slash = host_loader_needs_slash(module->path);
    loader.elevated = sys_target()->elevation_hides_variables && sys_is_root() &&
                      find(&view, "GetTokenInformation");
    if (sys_target()->registration == REGISTER_ICD_FILES) {
        loader.own_folder = own_folder(&view);
        choose_place(&loader, env, knows_vendor_path);
        /* Only conda's build of ocl-icd has a folder of its own, and it reads subfolders too. */
        loader.recursive = !loader.khronos && !str_equal(loader.own_folder, SYSTEM_VENDORS);
    }
    const char *home = proc_variable(env, "PYOPENCL_HOME");
    if (home && find(&view, "PYOPENCL_HOME"))
        loader.extra_folder = path_join(home, ".libs");
    fs_unmap(&view);
    return loader;
}
