#include "store/hook.h"

#include "base/path.h"
#include "host/libraries.h"
#include "host/linker.h"
#include "os/fs.h"
#include "os/sys.h"

const char *hook_path(const struct python *python)
{
    return path_join(python->site, "ocl-setup.pth");
}

/* The loader in Intel's wheel has no run path for its own libraries. SYCL's Level Zero adapter
 * happens to load them first, but not under ONEAPI_DEVICE_SELECTOR=opencl:cpu. So the hook preloads
 * them. */
static void add_loaders_libraries(struct strings *libraries, const char *folder)
{
    const char *path = path_join(folder, sys_target()->loader);
    struct process process = {
        .env = str_split(str_format("%s=%s", sys_target()->library_variable, folder), "")};
    const struct module *loader = linker_open(&process, path, NULL);
    struct strings order = linker_order(&process);
    LIST_EACH (const char, library, &order)
        if (loader && !loader->binary.rpath && !loader->binary.runpath &&
            !str_equal(library, path) && path_within(library, folder))
            list_add(libraries, library);
}

struct hook hook_inspect(const struct python *python)
{
    struct hook hook = {.path = hook_path(python)};
    enum library_search search = sys_target()->library_search;
    LIST_EACH (const char, prefix, &python->prefixes) {
        const char *folder = host_library_folder(prefix);
        if (search == SEARCH_LOAD_LIBRARY && fs_kind_followed(folder) == FS_FOLDER)
            list_add(&hook.dll_folders, folder);
        if (search == SEARCH_LD_SO && python->dpctl && !str_equal(prefix, "/usr"))
            add_loaders_libraries(&hook.libraries, folder);
    }
    return hook;
}
