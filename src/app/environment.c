#include "app/environment.h"

#include "base/path.h"
#include "host/copies.h"
#include "host/libraries.h"
#include "host/search.h"
#include "os/fs.h"
#include "os/sys.h"
#include "wire/hook.h"

#include <string.h>

bool environment_open(const struct app *app, struct environment *out, struct err *e)
{
    const struct options *options = app->options;
    *out = (struct environment){0};
    if (options->prefix && fs_kind_followed(options->prefix) != FS_FOLDER)
        return err_set(e, ERR_USAGE, "there is no folder '%s'", options->prefix);
    if (options->prefix)
        list_add(&out->prefixes, fs_resolve(options->prefix));
    if (!options->python)
        return true;
    struct python *python = MEM_NEW(struct python);
    if (!python_ask(&app->catalog, options->python, &(struct strings){0}, options->timeout, python,
                    e))
        return false;
    out->python = python;
    list_extend(&out->prefixes, &python->prefixes);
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

bool environment_join_copies(const char *folder, struct repairer *repairer, struct err *e)
{
    struct copy_list copies = host_find_copies(folder, "*");
    LIST_EACH (const struct copy, copy, &copies)
        if (!repairs_link(repairer, copy->path, copy->original, e))
            return false;
    return true;
}

bool environment_adapt(const struct environment *environment, const struct strings *variables,
                       const char *earlier, struct repairer *repairer, struct err *e)
{
    LIST_EACH (const char, prefix, &environment->prefixes) {
        const char *folder = host_library_folder(prefix);
        /* A distribution's own folder has links already, and is not ours to tidy. */
        if (!str_equal(prefix, "/usr") && repairs_can_write(repairer, path_join(folder, "any")) &&
            !environment_join_copies(folder, repairer, e))
            return false;
    }
    const struct python *python = environment->python;
    if (python && !repairs_can_write(repairer, hook_path(python))) {
        err_set(e, ERR_DISK, "cannot write to %s", sys_native_path(python->site));
        return err_fix(e,
                       "run it as that environment's owner; or wire it by variables alone, with "
                       "--prefix %s",
                       sys_native_path(python->prefixes.items[0]));
    }
    return !python ||
           repairs_write(repairer, hook_path(python), hook_text(python, variables, earlier), e);
}
