#include "host/search.h"

#include "base/path.h"
#include "host/job.h"
#include "os/library.h"
#include "os/sys.h"

#include <string.h>

enum { MOST_NAMES = 30000, LEVELS_UP = 3 };

struct strings host_search(const char *folder, const char *pattern)
{
    struct strings skipped =
        str_split("include share site-packages dist-packages python3* pkgs man doc "
                  "node_modules __pycache__ .git .stage-* proc sys dev",
                  " ");
    struct strings queue = {0}, found = {0};
    list_add(&queue, folder);
    for (size_t i = 0, seen = 0; i < queue.count && seen < MOST_NAMES; i++) {
        struct strings names = fs_list(queue.items[i]);
        seen += names.count;
        LIST_EACH (const char, name, &names) {
            const char *path = path_join(queue.items[i], name);
            if (str_glob(pattern, target_fold(sys_target(), name)) && library_is_native(path))
                list_add(&found, path);
            else if (fs_kind(path) == FS_FOLDER && !str_glob_any(&skipped, name))
                list_add(&queue, path);
        }
    }
    return found;
}

const char *host_find_copy(const struct catalog *catalog, const char *name, const char *near,
                           const struct strings *prefixes)
{
    struct strings places = {0}, roots = host_job_roots();
    /* Search up to three levels above `near`, since etc/OpenCL/vendors is that far below its
     * prefix. Stop before a top-level folder, which is too large to search. */
    const char *folder = near ? path_parent(near) : "/";
    for (int up = 0;
         up <= LEVELS_UP && !str_equal(path_parent(path_parent(folder)), path_parent(folder));
         up++) {
        list_add(&places, folder);
        folder = path_parent(folder);
    }
    list_extend(&places, prefixes);
    list_extend(&places, &roots);
    list_add(&places, fs_resolve(sys_place(PLACE_SYSTEM_ROOT)));
    if (sys_env("ONEAPI_ROOT"))
        list_add(&places, fs_resolve(sys_env("ONEAPI_ROOT")));
    if (sys_env("HOME"))
        list_add(&places, path_join(sys_env("HOME"), ".local/lib"));
    struct strings vendors = catalog_install_folders(catalog, sys_target());
    struct strings usual = target_items(sys_target()->software_folders);
    list_extend(&places, &vendors);
    list_extend(&places, &usual);
    LIST_EACH (const char, place, &places) {
        struct strings found = host_search(place, target_fold(sys_target(), name));
        if (found.count)
            return found.items[0];
    }
    return NULL;
}

const char *host_newest_copy(const struct strings *paths)
{
    const char *newest = paths->items[0];
    size_t depth = str_split(newest, "/").count;
    LIST_EACH (const char, path, paths)
        if (str_split(path, "/").count == depth && version_compare(path, newest) > 0)
            newest = path;
    return newest;
}
