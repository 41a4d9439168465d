#include "wire/holders.h"

#include "base/path.h"
#include "os/fs.h"

#define MACHINE "machine"

/* A marker in a folder that we may not enter cannot be shown to be gone. */
static bool has_ended(const char *marker)
{
    const char *path = marker;
    while (fs_kind(path) == FS_MISSING && !str_equal(path, path_parent(path)))
        path = path_parent(path);
    return path != marker && fs_kind(path_join(path, ".")) != FS_MISSING;
}

struct strings holders_leave(const struct wired *entry, const char *marker)
{
    struct strings holders = {0};
    LIST_EACH (const char, holder, &entry->holders)
        if (str_equal(holder, MACHINE) || (!str_equal(holder, marker) && !has_ended(holder)))
            list_add(&holders, holder);
    return holders;
}

struct strings holders_join(const struct wired *earlier, const char *marker)
{
    struct strings holders = earlier ? holders_leave(earlier, NULL) : (struct strings){0};
    if (!marker || (earlier && holders_include_the_machine(earlier)))
        str_list_once(&holders, MACHINE);
    if (marker)
        str_list_once(&holders, marker);
    return holders;
}

bool holders_include_a_job(const struct strings *holders)
{
    return holders->count > (size_t)str_listed(holders, MACHINE);
}

bool holders_include_the_machine(const struct wired *entry)
{
    return !entry->holders.count || str_listed(&entry->holders, MACHINE);
}
