#include "host/drivers.h"

#include "base/path.h"
#include "host/libraries.h"
#include "os/fs.h"

#include "os/sys.h"

#include <string.h>

static void add_icd(struct icd_list *icds, const char *path, const char *text)
{
    if (!text || !*str_trim(text))
        return;
    struct icd *icd = MEM_NEW(struct icd);
    *icd = (struct icd){path, .library = str_before(text, "\n")};
    const char *found = strchr(icd->library, '/') ? icd->library : host_find_library(icd->library);
    icd->real = found ? fs_resolve(found) : icd->library;
    icd->exists = fs_kind_followed(icd->real) == FS_FILE;
    list_add(icds, icd);
}

struct icd_list host_read_vendors(const char *place)
{
    struct icd_list icds = {0};
    struct strings names = fs_list(place);
    LIST_EACH (const char, name, &names)
        if (str_ends(name, ".icd"))
            add_icd(&icds, path_join(place, name), fs_read_text(path_join(place, name)));
    if (fs_kind_followed(place) == FS_FOLDER)
        return icds;
    if (str_ends(place, ".icd")) {
        const char *listed = path_join(SYSTEM_VENDORS, place);
        const char *path = !strchr(place, '/') && fs_kind_followed(listed) ? listed : place;
        add_icd(&icds, path, fs_read_text(path));
    } else if (!strchr(place, '/') && host_find_library(place)) {
        add_icd(&icds, NULL, place);
    } else if (fs_kind_followed(place) == FS_FILE) {
        add_icd(&icds, NULL, fs_resolve(place));
    }
    return icds;
}

struct strings host_default_vendors(void)
{
    struct strings folders = {0};
    const char *replaced = sys_env("OPENCL_VENDOR_PATH"), *conda = sys_env("CONDA_PREFIX");
    list_add(&folders, replaced ? replaced : SYSTEM_VENDORS);
    if (conda && !replaced)
        list_add(&folders, path_join(conda, PREFIX_VENDORS));
    return folders;
}

bool host_loader_needs_slash(const char *loader)
{
    static const char OWN[] = "/OpenCL/vendors/", JOIN[] = "%s/%s";
    struct fs_view view = {0};
    bool needs = fs_map(loader, &view) && bytes_find(view.data, view.size, OWN, sizeof OWN) &&
                 !bytes_find(view.data, view.size, JOIN, sizeof JOIN);
    fs_unmap(&view);
    return needs;
}

const char *host_vendors_value(const char *folder)
{
    struct strings loaders = host_find_libraries(sys_target()->loader);
    LIST_EACH (const char, loader, &loaders)
        if (host_loader_needs_slash(loader))
            return path_join(folder, "");
    return folder;
}
