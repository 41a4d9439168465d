#include "apply/kernel_cache.h"

#include "base/path.h"
#include "os/fs.h"
#include "os/sys.h"

/* An earlier release had a folder RUNTIME-VERSION-CPU-DIGEST for each runtime's own files. */
#define OLD_SLOT "*-*-*-*"

void kernel_cache_open(const char *folder, struct events *events)
{
    struct err e = {0};
    struct strings names = fs_list(folder);
    size_t dropped = 0;
    LIST_EACH (const char, name, &names)
        if (str_glob(OLD_SLOT, name) && fs_kind(path_join(folder, name)) == FS_FOLDER)
            dropped += fs_remove_tree(path_join(folder, name), &e);
    if (dropped)
        say_step(events, "Dropped the kernels that an earlier release had cached.");
    if (!fs_make_folders(folder, &e) || !fs_can_write(folder))
        say_warning(events, "%s cannot be written, so no new kernel will be kept",
                    sys_native_path(folder));
}
