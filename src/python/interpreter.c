#include "python/interpreter.h"

#include "base/path.h"
#include "base/text.h"
#include "ci/service.h"
#include "os/fs.h"
#include "os/proc.h"
#include "os/sha256.h"
#include "os/sys.h"

#include <string.h>

enum { ASK_SECONDS = 60, INSTALL_SECONDS = 1800, NEWEST_MINOR = 30 };

bool interpreter_fits(const struct python_spec *spec, const struct python *python)
{
    return str_equal(python->implementation, spec->implementation) &&
           python->free_threaded == spec->free_threaded &&
           python_spec_allows(spec, python->version);
}

/* A name on PATH may be a version manager's shim, which fails or gives another version. */
static bool fits(const char *path, const struct python_spec *spec, struct python *out)
{
    return path && fs_kind_followed(path) == FS_FILE &&
           python_ask(NULL, path, &(struct strings){0}, ASK_SECONDS, out, &(struct err){0}) &&
           interpreter_fits(spec, out);
}

static void add_from_path(struct strings *candidates, const char *name)
{
    struct strings folders = str_split(sys_env("PATH"), sys_target()->list_separator);
    LIST_EACH (const char, folder, &folders)
        list_add(candidates, str_format("%s/%s%s", folder, name, sys_target()->program_suffix));
}

static struct strings installed_candidates(const struct python_spec *spec)
{
    bool pypy = str_equal(spec->implementation, "pypy");
    const char *stem = pypy ? "pypy" : "python", *cache = ci_tool_cache();
    struct strings parts = str_split(spec->version, "."), candidates = {0};
    for (int minor = NEWEST_MINOR; minor; minor--)
        if (parts.count > 1 ? str_equal(parts.items[1], str_format("%d", minor))
                            : python_spec_allows(spec, str_format("3.%d.99", minor)))
            add_from_path(&candidates,
                          str_format("%s3.%d%s", stem, minor, spec->free_threaded ? "t" : ""));
    add_from_path(&candidates, str_format("%s3", stem));
    add_from_path(&candidates, stem);
    const char *folder = cache ? path_join(cache, pypy ? "PyPy" : "Python") : NULL;
    struct strings versions = folder ? fs_list(folder) : (struct strings){0};
    for (size_t i = versions.count; i--;)
        if (python_spec_allows(spec, versions.items[i]))
            list_add(&candidates, str_format("%s/%s/%s%s/%s", folder, versions.items[i],
                                             sys_target()->tool_cache_architecture,
                                             spec->free_threaded ? "-freethreaded" : "",
                                             sys_target()->prefix_python));
    return candidates;
}

static bool from_installed(const struct python_spec *spec, struct python *out)
{
    struct strings candidates = installed_candidates(spec), tried = {0};
    *out = (struct python){0};
    LIST_EACH (const char, candidate, &candidates) {
        struct python python;
        if (out->version && !python_spec_is_open(spec))
            break;
        if (fs_kind_followed(candidate) != FS_FILE || str_listed(&tried, fs_resolve(candidate)))
            continue;
        list_add(&tried, fs_resolve(candidate));
        if (fits(candidate, spec, &python) &&
            (!out->version || version_compare(python.version, out->version) > 0))
            *out = python;
    }
    return out->version;
}

static bool succeeds(struct proc *proc, const char **said)
{
    proc->timeout = INSTALL_SECONDS;
    bool ok = proc_run(proc, &(struct err){0}) && proc->status == 0;
    if (!ok && proc->log)
        *said =
            str_format("\n%s: %s", path_name(proc->argv.items[0]), text_last_lines(proc->log, 2));
    return ok;
}

static const char *uv_request(const struct python_spec *spec)
{
    return str_format("%s%s%s", str_equal(spec->implementation, "pypy") ? "pypy@" : "",
                      python_spec_constraint(spec), spec->free_threaded ? "t" : "");
}

static bool from_uv(const struct python_spec *spec, struct python *out, const char **said)
{
    struct proc find = {.split = true};
    proc_args(&find, proc_find("uv"), "python", "find", "--no-project", "--system",
              uv_request(spec), NULL);
    return find.argv.count && succeeds(&find, said) && fits(str_trim(find.output), spec, out);
}

static bool install_with_uv(const struct python_spec *spec, struct python *out, const char **said)
{
    /* By default uv would also put it on the user's PATH and in the Windows registry. */
    struct proc install = {
        .env = str_split("UV_PYTHON_INSTALL_BIN=0 UV_PYTHON_INSTALL_REGISTRY=0", " ")};
    proc_args(&install, proc_find("uv"), "python", "install", uv_request(spec), NULL);
    return install.argv.count && succeeds(&install, said) && from_uv(spec, out, said);
}

/* Each version or range gets its own conda prefix, since matrix cells may be using the others. */
static const char *prefix_for(const struct python_spec *spec, const char *store)
{
    return spec->bounds.count ? str_format("%s/python-range-%.12s", store,
                                           sha256_of_text(python_spec_constraint(spec)))
                              : str_format("%s/python-%s", store, spec->name);
}

/* A file that lies beside a prefix until conda has finished. We need it because the interpreter can
 * already run before then. */
static const char *unfinished_mark(const char *prefix)
{
    return str_format("%s.unfinished", prefix);
}

static bool from_store(const struct python_spec *spec, const char *store, struct python *out)
{
    const char *prefix = prefix_for(spec, store);
    return fits(path_join(prefix, sys_target()->prefix_python), spec, out) &&
           fs_kind(unfinished_mark(prefix)) == FS_MISSING;
}

static bool install_with_conda(const struct python_spec *spec, const char *store,
                               struct python *out, const char **said)
{
    const char *conda = proc_find_conda(), *prefix = prefix_for(spec, store);
    if (!conda || !str_equal(spec->implementation, "cpython"))
        return false;
    struct proc create = {.env = str_split("CONDA_REGISTER_ENVS=false", "")};
    proc_args(&create, conda, "create", "--yes", "--quiet", "--prefix", prefix,
              "--override-channels", "--channel", "conda-forge",
              str_format("python%s%s", spec->bounds.count ? "" : "=", python_spec_constraint(spec)),
              spec->free_threaded ? "python-freethreading" : NULL, NULL);
    struct err e = {0};
    bool made = fs_write(unfinished_mark(prefix), "", 0, &e) && fs_remove_tree(prefix, &e) &&
                succeeds(&create, said) && fs_remove_tree(unfinished_mark(prefix), &e);
    if (e.kind)
        *said = str_format("\n%s", e.message);
    return made && from_store(spec, store, out);
}

static bool found_none(const struct python_spec *spec, const char *said, struct err *e)
{
    err_set(
        e, ERR_DOWNLOAD,
        "there is no Python %s on PATH or in the tool cache, and neither uv nor conda gave one%s",
        spec->name, said);
    return err_fix(e, "install it, as with actions/setup-python; or install uv");
}

bool interpreter_find(const struct python_spec *spec, const char *store, struct python *out,
                      struct err *e)
{
    const char *said = "";
    if (!spec->implementation)
        return host_find_program(spec->name)
                   ? python_ask(NULL, spec->name, &(struct strings){0}, ASK_SECONDS, out, e)
                   : err_set(e, ERR_USAGE, "there is no interpreter %s", spec->name);
    return from_installed(spec, out) || from_uv(spec, out, &said) || from_store(spec, store, out) ||
           found_none(spec, said, e);
}

bool interpreter_get(const struct python_spec *spec, const char *store, bool offline,
                     struct python *out, struct err *e)
{
    const char *said = "";
    struct err lack = {0};
    if (interpreter_find(spec, store, out, &lack))
        return true;
    if (offline || !spec->implementation)
        return err_store(e, lack);
    return install_with_uv(spec, out, &said) || install_with_conda(spec, store, out, &said) ||
           found_none(spec, said, e);
}
