#include "resolve/environment.h"

#include "base/path.h"
#include "host/copies.h"
#include "host/libraries.h"
#include "host/search.h"
#include "os/fs.h"
#include "os/sys.h"

#include <string.h>

bool environment_open(const struct catalog *catalog, const char *python, const char *prefix,
                      double timeout, struct environment *out, struct err *e)
{
    *out = (struct environment){0};
    if (prefix && fs_kind_followed(prefix) != FS_FOLDER)
        return err_set(e, ERR_USAGE, "there is no folder '%s'", prefix);
    if (prefix)
        list_add(&out->prefixes, fs_resolve(prefix));
    if (!python)
        return true;
    struct python *facts = MEM_NEW(struct python);
    if (!python_ask(catalog, python, &(struct strings){0}, timeout, facts, e))
        return false;
    out->python = facts;
    out->prefixes = str_union(&out->prefixes, &facts->prefixes);
    return true;
}

/* From conda's NAME-VERSION-BUILD.json, or pip's NAME-VERSION.dist-info. */
static const char *version_in(const char *folder, const char *package)
{
    struct strings names = fs_list(folder);
    LIST_EACH (const char, name, &names) {
        if (!str_starts(str_replace(name, "_", "-"), str_format("%s-", package)))
            continue;
        const char *rest = str_replace(name + strlen(package) + 1, ".dist-info", "");
        const char *version = str_before(rest, "-");
        if (strspn(version, "0123456789") && path_is_plain_name(version))
            return version;
    }
    return NULL;
}

static const char *version_below(const char *prefix, const char *package)
{
    struct strings folders = str_split("conda-meta Lib/site-packages", " "),
                   names = fs_list(path_join(prefix, "lib"));
    LIST_EACH (const char, name, &names)
        if (str_starts(name, "python3")) {
            list_add(&folders, str_format("lib/%s/site-packages", name));
            list_add(&folders, str_format("lib/%s/dist-packages", name));
        }
    const char *version = NULL;
    LIST_EACH (const char, folder, &folders)
        version = version ? version : version_in(path_join(prefix, folder), package);
    return version;
}

const struct found_runtime *environment_find(const struct environment *environment,
                                             const struct runtime *runtime)
{
    struct strings places = {0};
    list_extend(&places, &environment->prefixes);
    /* Some wheels put a driver where only pyopencl looks. */
    if (environment->python && environment->python->pyopencl)
        list_add(&places, path_join(environment->python->pyopencl, ".libs"));
    LIST_EACH (const char, prefix, &places) {
        LIST_EACH (const char, pattern, &runtime->drivers) {
            struct strings libraries = host_search(prefix, pattern), theirs = {0};
            LIST_EACH (const char, library, &libraries)
                if (!strstr(library + strlen(prefix), "/ocl-setup/"))
                    list_add(&theirs, library);
            if (!theirs.count)
                continue;
            struct found_runtime *found = MEM_NEW(struct found_runtime);
            *found = (struct found_runtime){runtime, host_newest_copy(&theirs), .prefix = prefix};
            found->version = runtime->package ? version_below(prefix, runtime->package) : NULL;
            return found;
        }
    }
    return NULL;
}

void environment_join_copies(const char *folder, struct repair_list *repairs)
{
    struct copy_list copies = host_find_copies(folder, "*");
    LIST_EACH (const struct copy, copy, &copies)
        list_add(repairs, MEM_COPY((&(struct repair){REPAIR_LINK, copy->path, copy->original})));
}

bool repair_is_possible(const struct machine *machine, const char *path)
{
    return machine->privilege == PRIVILEGE_SUDO || fs_can_write(path_parent(path));
}

bool environment_adapt(const struct environment *environment, const struct machine *machine,
                       struct wiring_goal *goal, struct err *e)
{
    LIST_EACH (const char, prefix, &environment->prefixes) {
        const char *folder = host_library_folder(prefix);
        if (fs_kind(path_join(prefix, "conda-meta")) == FS_FOLDER)
            list_add(&goal->conda_prefixes, prefix);
        /* Leave /usr alone: the distribution's libraries have proper links already, and are not
         * ours to change. */
        if (!str_equal(prefix, "/usr") && repair_is_possible(machine, path_join(folder, "any")))
            environment_join_copies(folder, &goal->repairs);
    }
    const struct python *python = environment->python;
    if (!python)
        return true;
    struct hook hook = hook_inspect(python);
    goal->hook = MEM_COPY(&hook);
    if (repair_is_possible(machine, hook.path))
        return true;
    err_set(e, ERR_DISK, "cannot write to %s", sys_native_path(python->site));
    return err_fix(
        e, "run it as that environment's owner; or wire it by variables alone, with --prefix %s",
        sys_native_path(python->prefixes.items[0]));
}
