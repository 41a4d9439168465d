#include "python/venv.h"

#include "base/path.h"
#include "base/text.h"
#include "os/proc.h"
#include "os/sha256.h"
#include "os/sys.h"

#include <string.h>

enum { ASK_SECONDS = 60, STEP_SECONDS = 1800, UNKNOWN_OPTION = 2 };

/* These would send an installer somewhere else. */
#define REDIRECTS                                                                                  \
    "PYTHONHOME PIP_TARGET PIP_PREFIX PIP_ROOT PIP_PYTHON PIP_USER=0 UV_PYTHON UV_SYSTEM_PYTHON"

/* Look for a compiler's error first, since that comes long before the installer's last lines. */
static bool explain(const struct proc *proc, struct err *e)
{
    struct strings lines = str_split(proc->log, "\r\n");
    const char *name = path_name(proc->argv.items[0]);
    LIST_EACH (const char, line, &lines) {
        if (!strstr(line, "fatal error") && !strstr(line, ": error: ") &&
            !strstr(line, "cannot find -l"))
            continue;
        err_set(e, ERR_DOWNLOAD, "a package does not build: %s", str_trim(line));
        return (strstr(line, "CL/") || strstr(line, "-lOpenCL")) && err_fix(e, "add --build-kit");
    }
    return err_set(e, ERR_DOWNLOAD, "%s failed:\n%s",
                   str_starts(name, "uv") ? "uv" : proc->argv.items[2],
                   text_last_lines(proc->log, 4));
}

static bool run(const struct venv *venv, struct proc *proc, struct err *e)
{
    struct strings redirects = str_split(REDIRECTS " UV_NO_WRAP=1", " ");
    proc->timeout = STEP_SECONDS;
    list_extend(&proc->env, &venv->env);
    list_extend(&proc->env, &redirects);
    if (venv->log)
        log_file_line(venv->log, str_format("$ %s", str_join(&proc->argv, " ")));
    bool ran = proc_run(proc, e);
    if (venv->log && proc->log)
        log_file_add(venv->log, proc->log, strlen(proc->log));
    return ran && (proc->status == 0 || explain(proc, e));
}

static const char *programs_of(const struct venv *venv)
{
    return path_join(venv->folder, sys_target()->venv_programs);
}

const char *venv_python(const struct venv *venv)
{
    return path_join(programs_of(venv), str_format("python%s", sys_target()->program_suffix));
}

bool venv_ask(const struct venv *venv, struct python *out, struct err *e)
{
    struct strings env = str_split(REDIRECTS, " ");
    return python_ask(NULL, venv_python(venv), &env, ASK_SECONDS, out, e);
}

static const char *title_of(const struct python *python)
{
    return str_format("%s %s%s", python->implementation ? python->implementation : "Python",
                      python->version, python->free_threaded ? "t" : "");
}

bool venv_has_python(const struct venv *venv, const struct python *python, struct err *e)
{
    struct python own;
    if (!venv_ask(venv, &own, e))
        return err_set(e, ERR_CHECK, "cannot confirm that its environment has %s: %s",
                       title_of(python), e->message);
    return str_equal(title_of(&own), title_of(python)) ||
           err_set(e, ERR_CHECK, "its environment has %s, not %s", title_of(&own),
                   title_of(python));
}

static const char *own_pip_wheel(const struct python *python)
{
    LIST_EACH (const char, folder, &python->wheel_folders) {
        struct strings names = *folder ? fs_list(folder) : (struct strings){0};
        LIST_EACH (const char, name, &names)
            if (str_glob("pip-*.whl", name))
                return path_join(folder, name);
    }
    return "pip";
}

bool venv_create(const struct venv *venv, const struct python *python, struct err *e)
{
    struct proc proc = {0};
    const char *uv = proc_find("uv");
    if (uv)
        proc_args(&proc, uv, "venv", "--no-project", "--python", python->command, venv->folder,
                  NULL);
    else
        proc_args(&proc, python->command, "-m", "venv", venv->folder, NULL);
    /* Install the interpreter's own copy of pip, which uv would otherwise download. */
    struct strings pip = str_split(own_pip_wheel(python), "");
    return fs_remove_tree(venv->folder, e) && run(venv, &proc, e) &&
           venv_has_python(venv, python, e) && (!uv || venv_install(venv, &pip, e));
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

/* setuptools builds in the project's own folder. There it would reuse stale objects, and builds
 * that run side by side would collide. */
static bool build_elsewhere(const struct venv *venv, struct strings *env, struct err *e)
{
    const char *folder = path_join(venv->folder, "build"), *path = path_join(folder, "setup.cfg");
    const char *native = str_replace(sys_native_path(folder), "%", "%%");
    const char *text =
        str_format("[build]\nbuild_base = %s\n[egg_info]\negg_base = %s\n", native, native);
    if (sys_env("DIST_EXTRA_CONFIG"))
        return true;
    list_add(env, str_format("DIST_EXTRA_CONFIG=%s", sys_native_path(path)));
    return fs_make_folders(folder, e) && fs_write(path, text, strlen(text), e);
}

static bool with_pip(const struct venv *venv, const struct strings *env,
                     const struct strings *words, struct err *e)
{
    struct proc proc = {0};
    list_extend(&proc.env, env);
    proc_args(&proc, venv_python(venv), "-m", "pip", "install", "--no-input", "--no-compile",
              "--disable-pip-version-check", venv->offline ? "--no-index" : NULL, NULL);
    list_extend(&proc.argv, words);
    return run(venv, &proc, e);
}

bool venv_install(const struct venv *venv, const struct strings *words, struct err *e)
{
    struct strings env = {0}, newer_pip = str_split("pip>=25.1", "");
    bool local = false, groups = false;
    LIST_EACH (const char, word, words) {
        local |= fs_kind_followed(str_before(word, "[")) == FS_FOLDER;
        groups |= str_starts(word, "--group");
    }
    if (local && !build_elsewhere(venv, &env, e))
        return false;
    if (proc_find("uv")) {
        struct proc proc = {0};
        list_extend(&proc.env, &env);
        proc_args(&proc, proc_find("uv"), "pip", "install", "--python", venv_python(venv),
                  venv->offline ? "--offline" : NULL, NULL);
        copy_pip_settings(&proc);
        list_extend(&proc.argv, words);
        bool ok = run(venv, &proc, e);
        if (ok || proc.status != UNKNOWN_OPTION || !strstr(proc.log, "unexpected argument"))
            return ok;
    }
    return (!groups || with_pip(venv, &env, &newer_pip, e)) && with_pip(venv, &env, words, e);
}

void venv_activate(const struct venv *venv, struct strings *env)
{
    const char *path = proc_variable(env, "PATH"), *folder = sys_native_path(venv->folder);
    struct strings redirects = str_split(REDIRECTS, " ");
    list_extend(env, &redirects);
    list_add(env, str_format("VIRTUAL_ENV=%s", folder));
    list_add(env, str_format("UV_PROJECT_ENVIRONMENT=%s", folder));
    /* Otherwise `uv run` would rebuild the environment with the version in .python-version. */
    list_add(env, str_format("UV_PYTHON=%s", sys_native_path(venv_python(venv))));
    list_add(env, str_format("PATH=%s%s%s", sys_native_path(programs_of(venv)),
                             sys_target()->list_separator, path ? path : ""));
}

static void add_folder(struct sha256 *hash, const char *folder)
{
    struct strings names = fs_list(folder);
    LIST_EACH (const char, name, &names) {
        const char *path = path_join(folder, name);
        if (str_equal(name, "__pycache__"))
            continue;
        enum fs_kind kind = fs_kind(path);
        uint64_t facts[] = {kind, kind == FS_FILE ? fs_size(path) : 0,
                            kind == FS_FILE ? fs_changed_at(path) : 0};
        sha256_add(hash, name, strlen(name) + 1);
        sha256_add(hash, facts, sizeof facts);
        if (kind == FS_FOLDER)
            add_folder(hash, path);
    }
}

const char *venv_fingerprint(const struct venv *venv)
{
    struct sha256 *hash = sha256_begin();
    add_folder(hash, venv->folder);
    return sha256_end(hash);
}
