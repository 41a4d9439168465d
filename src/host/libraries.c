#include "host/libraries.h"

#include "base/path.h"
#include "os/library.h"
#include "os/proc.h"
#include "os/sys.h"

#include <string.h>

enum { CACHE_HEADER = 48, CACHE_ENTRY = 24 };

static uint32_t word_at(const char *at)
{
    uint32_t word;
    memcpy(&word, at, sizeof word);
    return word;
}

static void add_from_cache(const char *name, struct strings *paths)
{
    static const char MAGIC[] = "glibc-ld.so.cache1.1", OLD_MAGIC[] = "ld.so-1.7.0";
    struct buf cache = {0};
    size_t start = 0;
    if (!fs_read("/etc/ld.so.cache", &cache, &(struct err){0}) || cache.size < CACHE_HEADER)
        goto out;
    /* Before glibc 2.32, a table in an older format comes first. Skip it. */
    if (str_starts(cache.data, OLD_MAGIC))
        start = (16 + 12 * (size_t)word_at(cache.data + 12) + 7) & ~(size_t)7;
    if (start > cache.size - CACHE_HEADER || !str_starts(cache.data + start, MAGIC))
        goto out;
    const char *table = cache.data + start;
    size_t size = cache.size - start, count = word_at(table + strlen(MAGIC));
    for (size_t at = CACHE_HEADER; count && at + CACHE_ENTRY <= size; at += CACHE_ENTRY, count--) {
        size_t key = word_at(table + at + 4), value = word_at(table + at + 8);
        if (key < size && value < size && str_equal(table + key, name))
            list_add(paths, str_copy(table + value));
    }
out:
    buf_release(&cache);
}

static void add_from_folders(const char *folders, const char *name, struct strings *paths)
{
    struct strings each = str_split(folders, ":;");
    LIST_EACH (const char, folder, &each)
        list_add(paths, path_join(folder, name));
}

static struct strings find_without_ld_so(const char *name)
{
    struct strings folders = {0}, found = {0};
    struct strings listed =
        str_split(sys_env(sys_target()->library_variable), sys_target()->list_separator);
    list_add(&folders, sys_place(PLACE_SYSTEM_LIBRARIES));
    list_extend(&folders, &listed);
    LIST_EACH (const char, folder, &folders)
        if (fs_kind_followed(path_join(folder, name)) == FS_FILE)
            list_add(&found, path_join(fs_resolve(folder), name));
    return found;
}

struct strings host_system_candidates(const char *name)
{
    struct strings candidates = {0};
    if (sys_target()->library_search != SEARCH_LD_SO) {
        list_add(&candidates, path_join(sys_place(PLACE_SYSTEM_LIBRARIES), name));
        return candidates;
    }
    add_from_cache(name, &candidates);
    add_from_folders(sys_target()->system_library_folders, name, &candidates);
    return candidates;
}

const char *host_system_library(const char *name)
{
    struct strings candidates = host_system_candidates(name);
    LIST_EACH (const char, path, &candidates)
        if (library_is_native(path))
            return path;
    return NULL;
}

struct strings host_find_libraries(const char *name)
{
    if (sys_target()->library_search != SEARCH_LD_SO)
        return find_without_ld_so(name);
    struct strings candidates = {0}, found = {0}, system = host_system_candidates(name);
    add_from_folders(sys_env("LD_LIBRARY_PATH"), name, &candidates);
    list_extend(&candidates, &system);
    LIST_EACH (const char, path, &candidates)
        if (library_is_native(path))
            list_add(&found, path);
    return found;
}

const char *host_library_folder(const char *prefix)
{
    return path_join(prefix, sys_target()->prefix_library_folder);
}

const char *host_find_library(const char *name)
{
    struct strings found = host_find_libraries(name);
    return found.count ? found.items[0] : NULL;
}

void host_add_sdk_variable(struct strings *variables)
{
    struct proc xcrun = {.timeout = 60, .split = true};
    xcrun.argv = target_items(sys_target()->sdk_command);
    if (xcrun.argv.count && !sys_env("SDKROOT") && proc_run(&xcrun, &(struct err){0}) &&
        xcrun.status == 0)
        list_add(variables, str_format("SDKROOT=%s", str_trim(xcrun.output)));
}

static bool lacks_library(const char *name, struct err *e)
{
    static const char *const PACKAGES[][2] = {
        {"libstdc++.so.6", "libstdc++6"}, {"libgcc_s.so.1", "libgcc-s1"}, {"libz.so.1", "zlib1g"}};
    err_set(e, ERR_CHECK, "this machine has no %s", name);
    for (size_t i = 0; i < COUNT(PACKAGES); i++)
        if (str_equal(name, PACKAGES[i][0]))
            return err_fix(e, "install it; on Debian and Ubuntu the package is %s", PACKAGES[i][1]);
    return err_fix(e,
                   "use a distribution that has it; those built on musl, such as Alpine, do not");
}

const char *host_newest_version(const struct strings *versions, const char *wanted)
{
    const char *family = str_before(wanted, "0123456789"), *newest = NULL;
    LIST_EACH (const char, version, versions)
        if (str_ends(family, "_") && str_starts(version, family) &&
            strspn(version + strlen(family), "0123456789") &&
            (!newest || version_compare(version, newest) > 0))
            newest = version;
    return newest;
}

const char *host_glibc(void)
{
    static const char MARK[] = "release version ";
    const char *path = host_system_library("libc.so.6"), *version = NULL;
    struct fs_view view = {0};
    const char *at =
        path && fs_map(path, &view) ? bytes_find(view.data, view.size, MARK, strlen(MARK)) : NULL;
    if (at && memchr(at, 0, view.size - (size_t)(at - (const char *)view.data))) {
        at += strlen(MARK);
        version = str_slice(at, 2 + strspn(at + 2, "0123456789"));
    }
    fs_unmap(&view);
    return version;
}

static bool lacks_version(const char *path, const struct binary *library, const char *wanted,
                          struct err *e)
{
    const char *newest = host_newest_version(&library->offers, wanted);
    err_set(e, ERR_CHECK, "it needs %s%s, and %s offers %s",
            str_starts(wanted, "GLIBC_") ? "a newer glibc, with " : "", wanted, path,
            newest ? newest : "none");
    return err_fix(e, "use a newer distribution, or another runtime or version "
                      "(`ocl-setup list --available`)");
}

bool host_meets(const struct release *release, struct err *e)
{
    JSON_EACH (need, release->host) {
        const char *path = host_find_library(need->string);
        struct binary library;
        if (!path || !library_read(path, &library))
            return lacks_library(need->string, e);
        struct strings versions = json_texts(need);
        LIST_EACH (const char, version, &versions)
            if (!str_listed(&library.offers, version))
                return lacks_version(path, &library, version, e);
    }
    return true;
}
