#include "probe/caches.h"

#include "base/map.h"
#include "base/path.h"
#include "os/library.h"
#include "os/proc.h"

#include <stdatomic.h>
#include <string.h>

enum { DEEPEST_ENTRY = 3, DEEPEST_FILE = 3, MOST_VISITS = 100000, LARGEST_COPY = 200000000 };

const char *caches_folder(const struct kernel_cache *cache, const struct strings *env,
                          const char **variable)
{
    struct strings places = {0};
    if (cache->variable) {
        list_add(&places, str_format("$%s", cache->variable));
        list_extend(&places, &cache->places);
    }
    LIST_EACH (const char, place, &places) {
        *variable = *place == '$' ? str_before(place + 1, "/") : NULL;
        if (!*variable)
            return place;
        const char *value = proc_variable(env, *variable);
        if (value && *value)
            return str_format("%s%s", value, place + 1 + strlen(*variable));
    }
    *variable = NULL;
    return NULL;
}

static bool is_damaged(const char *path)
{
    if (fs_blocked_part(path))
        return true;
    if (str_ends(path, ".bc"))
        return !library_is_whole_bitcode(path);
    return sys_target()->library_format == LIBRARY_MACH_O
               ? !fs_size(path)
               : !library_read(path, &(struct binary){0});
}

struct scan {
    const char *entry_file;
    size_t visits;
    struct bad_entry_list found;
};

/* Checks only NAME.so. A library that is still being written has another dot in its name. */
static const char *damaged_library(struct scan *scan, const char *folder, int depth)
{
    struct strings names = fs_list(folder);
    LIST_EACH (const char, name, &names) {
        const char *path = path_join(folder, name), *damaged = NULL;
        enum fs_kind kind = ++scan->visits < MOST_VISITS ? fs_kind(path) : FS_MISSING;
        if (kind == FS_FOLDER && depth < DEEPEST_FILE)
            damaged = damaged_library(scan, path, depth + 1);
        else if (kind == FS_FILE && str_ends(name, ".so") &&
                 strchr(name, '.') == strrchr(name, '.') && is_damaged(path))
            damaged = path;
        if (damaged)
            return damaged;
    }
    return NULL;
}

static void scan_folder(struct scan *scan, const char *folder, int depth)
{
    const char *mark = path_join(folder, scan->entry_file);
    if (depth && fs_kind(mark) == FS_FILE) {
        const char *file = is_damaged(mark) ? mark : damaged_library(scan, folder, 0);
        if (file)
            list_add(&scan->found, MEM_COPY((&(struct bad_entry){folder, file})));
        return;
    }
    struct strings names = depth < DEEPEST_ENTRY ? fs_list(folder) : (struct strings){0};
    LIST_EACH (const char, name, &names)
        if (++scan->visits < MOST_VISITS && fs_kind(path_join(folder, name)) == FS_FOLDER)
            scan_folder(scan, path_join(folder, name), depth + 1);
}

struct bad_entry_list caches_bad_entries(const struct kernel_cache *cache, const char *folder)
{
    struct scan scan = {.entry_file = cache->entry_file};
    if (cache->entry_file && folder)
        scan_folder(&scan, folder, 0);
    return scan.found;
}

static const char *new_folder(const struct probe *probe)
{
    static atomic_uint serial;
    return str_format("%s/cache-%u", probe->scratch, serial++);
}

struct strings caches_for_child(const struct probe *probe)
{
    struct strings env = str_split("SYCL_CACHE_PERSISTENT=0", "");
    struct map seen = {0};
    LIST_EACH (const struct runtime, runtime, &probe->catalog->known) {
        const struct kernel_cache *cache = &runtime->kernel_cache;
        if (!map_add(&seen, runtime->name, runtime))
            continue;
        const char *variable = NULL, *folder = caches_folder(cache, &probe->env, &variable);
        if (cache->variable && (!folder || fs_holds_programs(folder)))
            list_add(&env, str_format("%s=%s", cache->variable, new_folder(probe)));
        else
            list_extend(&env, &cache->off);
    }
    return env;
}

const char *caches_python_folder(const struct strings *env)
{
    const struct kernel_cache cache = {"XDG_CACHE_HOME", .places = str_split("$HOME/.cache", "")};
    const char *home = caches_folder(&cache, env, &(const char *){NULL});
    return home && sys_target()->xdg_cache ? path_join(home, "pytools") : NULL;
}

/* False if the user cannot write the cache, or if the copy fails. */
static bool copy_python_cache(const char *folder, const char *copy)
{
    struct strings names = fs_list(folder);
    struct err e = {0};
    bool ok = fs_can_write(folder) && fs_make_folders(copy, &e);
    LIST_EACH (const char, name, &names) {
        const char *path = path_join(folder, name);
        if (ok && fs_kind(path) == FS_FILE)
            ok = fs_can_change(path) &&
                 (fs_size(path) > LARGEST_COPY || fs_copy(path, path_join(copy, name), false, &e));
    }
    return ok;
}

struct strings caches_for_python(const struct probe *probe, const char **home)
{
    const char *folder = caches_python_folder(&probe->env), *fresh = new_folder(probe);
    struct strings env = str_split(str_format("OPENCV_OPENCL_CACHE_DIR=%s/opencv", fresh), "");
    if (!folder)
        list_add(&env, "PYOPENCL_NO_CACHE=1");
    bool moved = folder && (probe->fresh_python_cache ||
                            copy_python_cache(folder, path_join(fresh, path_name(folder))));
    *home = moved ? fresh : "";
    return env;
}
