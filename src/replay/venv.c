#include "replay/venv.h"

#include "base/path.h"
#include "base/text.h"
#include "ci/service.h"
#include "host/libraries.h"
#include "host/python.h"
#include "os/fs.h"
#include "os/proc.h"
#include "os/sys.h"

#include <string.h>

enum { ASK_SECONDS = 60, STEP_SECONDS = 1800 };

static bool run(struct venv *venv, struct proc *proc, struct err *e)
{
    proc->timeout = STEP_SECONDS;
    buf_addf(&venv->log, "$ %s\n", str_join(&proc->argv, " "));
    if (!proc_run(proc, e))
        return false;
    buf_adds(&venv->log, proc->log);
    return proc->status == 0 ||
           err_set(e, ERR_DOWNLOAD, "%s failed:\n%s", path_name(proc->argv.items[0]),
                   text_last_lines(proc->log, 4));
}

/* A name on PATH may be a version manager's shim, which fails or gives another version. */
static bool is_version(const char *path, const char *wanted)
{
    struct python python;
    return path && fs_kind_followed(path) == FS_FILE &&
           python_ask(NULL, path, &(struct strings){0}, ASK_SECONDS, &python, &(struct err){0}) &&
           version_extends(python.version, wanted);
}

static const char *below(const char *prefix)
{
    return path_join(prefix, sys_target()->prefix_python);
}

static struct strings installed_candidates(const char *wanted)
{
    struct strings parts = str_split(wanted, "."), candidates = {0};
    struct strings folders = str_split(sys_env("PATH"), sys_target()->list_separator);
    const char *minor =
        parts.count > 1 ? str_format("python%s.%s", parts.items[0], parts.items[1]) : "python3";
    const char *names[] = {minor, "python3", "python"};
    for (size_t i = 0; i < COUNT(names); i++)
        LIST_EACH (const char, folder, &folders)
            list_add(&candidates,
                     str_format("%s/%s%s", folder, names[i], sys_target()->program_suffix));
    const char *cache = ci_tool_cache();
    struct strings versions = cache ? fs_list(path_join(cache, "Python")) : (struct strings){0};
    for (size_t i = versions.count; i--;)
        if (version_extends(versions.items[i], wanted))
            list_add(&candidates, below(str_format("%s/Python/%s/%s", cache, versions.items[i],
                                                   sys_target()->tool_cache_architecture)));
    return candidates;
}

static const char *from_uv(struct venv *venv, const char *wanted)
{
    for (int attempt = 0; proc_find("uv") && attempt < 2; attempt++) {
        struct proc find = {.split = true};
        /* By default uv would also put it on the user's PATH and in the Windows registry. */
        struct proc install = {
            .env = str_split("UV_PYTHON_INSTALL_BIN=0 UV_PYTHON_INSTALL_REGISTRY=0", " ")};
        proc_args(&find, proc_find("uv"), "python", "find", "--no-project", "--system", wanted,
                  NULL);
        if (run(venv, &find, &(struct err){0}))
            return str_trim(find.output);
        proc_args(&install, proc_find("uv"), "python", "install", wanted, NULL);
        if (attempt || venv->offline || !run(venv, &install, &(struct err){0}))
            break;
    }
    return NULL;
}

static const char *from_conda(struct venv *venv, const char *wanted)
{
    const char *conda = proc_find_conda();
    if (!venv->store)
        return NULL;
    const char *prefix = path_join(venv->store, str_format("python-%s", wanted));
    if (is_version(below(prefix), wanted))
        return below(prefix);
    if (!conda || venv->offline || !fs_remove_tree(prefix, &(struct err){0}))
        return NULL;
    struct proc create = {0};
    list_add(&create.env, "CONDA_REGISTER_ENVS=false");
    proc_args(&create, conda, "create", "--yes", "--quiet", "--prefix", prefix,
              "--override-channels", "--channel", "conda-forge", str_format("python=%s", wanted),
              NULL);
    return run(venv, &create, &(struct err){0}) ? below(prefix) : NULL;
}

bool venv_find_python(struct venv *venv, const char *wanted, const char **python, struct err *e)
{
    if (!strspn(wanted, "0123456789")) {
        *python = host_find_program(wanted);
        return *python || err_set(e, ERR_USAGE, "there is no interpreter %s", wanted);
    }
    struct strings candidates = installed_candidates(wanted), tried = {0};
    LIST_EACH (const char, candidate, &candidates) {
        if (!str_listed(&tried, fs_resolve(candidate)) && is_version(*python = candidate, wanted))
            return true;
        list_add(&tried, fs_resolve(candidate));
    }
    if ((*python = from_uv(venv, wanted)) || (*python = from_conda(venv, wanted)))
        return true;
    err_set(e, ERR_DOWNLOAD,
            "there is no Python %s on PATH or in the tool cache, and neither uv nor conda gave one",
            wanted);
    return err_fix(e, "install it, as with actions/setup-python; or install uv");
}

static const char *programs_of(const struct venv *venv)
{
    return path_join(venv->folder, sys_target()->venv_programs);
}

const char *venv_python(const struct venv *venv)
{
    return path_join(programs_of(venv), str_format("python%s", sys_target()->program_suffix));
}

bool venv_create(struct venv *venv, const char *python, struct err *e)
{
    struct proc proc = {0};
    if (proc_find("uv"))
        proc_args(&proc, proc_find("uv"), "venv", "--no-project", "--python", python, venv->folder,
                  NULL);
    else
        proc_args(&proc, python, "-m", "venv", venv->folder, NULL);
    return fs_remove_tree(venv->folder, e) && run(venv, &proc, e);
}

/* uv reads none of pip's settings, so a user who has set only those would get another index. */
static void copy_pip_settings(struct proc *uv)
{
    static const char *const SAME[][2] = {{"PIP_INDEX_URL", "UV_INDEX_URL"},
                                          {"PIP_EXTRA_INDEX_URL", "UV_EXTRA_INDEX_URL"},
                                          {"PIP_FIND_LINKS", "UV_FIND_LINKS"}};
    for (size_t i = 0; i < COUNT(SAME); i++)
        if (sys_env(SAME[i][0]) && !sys_env(SAME[i][1]) && !sys_env("UV_DEFAULT_INDEX"))
            list_add(&uv->env,
                     str_format("%s=%s", SAME[i][1],
                                str_replace(sys_env(SAME[i][0]), " ", i == 2 ? "," : " ")));
    if (sys_env("PIP_NO_INDEX") && !str_equal(sys_env("PIP_NO_INDEX"), "0"))
        list_add(&uv->argv, "--no-index");
}

bool venv_install(struct venv *venv, const struct strings *words, struct err *e)
{
    struct proc proc = {0};
    if (proc_find("uv")) {
        proc_args(&proc, proc_find("uv"), "pip", "install", "--python", venv_python(venv), NULL);
        copy_pip_settings(&proc);
    } else {
        proc_args(&proc, venv_python(venv), "-m", "pip", "install", "--no-input", "--no-compile",
                  "--disable-pip-version-check", NULL);
    }
    if (venv->offline)
        list_add(&proc.argv, proc_find("uv") ? "--offline" : "--no-index");
    list_extend(&proc.argv, words);
    return run(venv, &proc, e);
}

void venv_activate(const struct venv *venv, struct strings *env)
{
    const char *path = proc_variable(env, "PATH");
    list_add(env, str_format("VIRTUAL_ENV=%s", sys_native_path(venv->folder)));
    list_add(env, str_format("PATH=%s%s%s", sys_native_path(programs_of(venv)),
                             sys_target()->list_separator, path ? path : ""));
    list_add(env, "PYTHONHOME");
}
