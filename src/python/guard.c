#include "python/guard.h"

#include "base/map.h"
#include "base/path.h"
#include "base/text.h"
#include "os/fs.h"
#include "os/proc.h"
#include "os/sys.h"

#include <string.h>

#define CALLED ".called"
enum { HEAD_BYTES = 600, LARGEST_LAUNCHER = 300000 };

static bool names_an_interpreter(const char *head)
{
    const char *line = str_before(head, "\n");
    /* Where the interpreter's path is too long for the first line, pip writes it in the second. */
    if (str_starts(head, "#!/bin/sh\n'''exec' ") || strstr(head, "pyenv\" exec"))
        return true;
    return str_starts(line, "#!") && (strstr(line, "/python") || strstr(line, "/pypy"));
}

static bool is_outside_script(const char *path)
{
    struct fs_view view = {0};
    const char *name = str_lower(path_name(path));
    if (str_starts(name, "python") || str_starts(name, "pypy") ||
        fs_kind_followed(path) != FS_FILE || fs_size(path) > LARGEST_LAUNCHER ||
        !fs_map(path, &view))
        return false;
    /* On Windows it is a small program with a zipped script at its end. */
    bool is_script =
        *sys_target()->program_suffix
            ? str_ends(name, sys_target()->program_suffix) &&
                  bytes_find(view.data, view.size, "__main__.pyPK", 13)
            : view.size > 2 && *view.data == '#' &&
                  names_an_interpreter(str_slice((const char *)view.data,
                                                 view.size < HEAD_BYTES ? view.size : HEAD_BYTES));
    fs_unmap(&view);
    return is_script;
}

static const char *command_name(const char *path)
{
    const char *name = path_name(path), *suffix = sys_target()->program_suffix;
    return str_slice(name, strlen(name) - (str_ends(str_lower(name), suffix) ? strlen(suffix) : 0));
}

struct strings guard_outside_scripts(void)
{
    struct strings folders = str_split(sys_env("PATH"), sys_target()->list_separator),
                   scripts = {0};
    struct map seen = {0};
    LIST_EACH (const char, given, &folders) {
        const char *folder = fs_resolve(given);
        struct strings names = fs_list(folder);
        LIST_EACH (const char, name, &names)
            if (map_add(&seen, name, name) && path_is_plain_name(name) &&
                is_outside_script(path_join(folder, name)))
                list_add(&scripts, path_join(folder, name));
    }
    return scripts;
}

/* The package whose RECORD file lists the script, or else the script's own name. */
static const char *package_of(const char *script)
{
    const char *prefix = path_parent(path_parent(fs_resolve(script)));
    struct strings sites = str_split("Lib/site-packages", ""),
                   pythons = fs_list(path_join(prefix, "lib"));
    LIST_EACH (const char, python, &pythons)
        if (str_starts(python, "py"))
            list_add(&sites, str_format("lib/%s/site-packages", python));
    const char *line = str_format("/%s/%s,", sys_target()->venv_programs, path_name(script));
    LIST_EACH (const char, site, &sites) {
        struct strings names = fs_list(path_join(prefix, site));
        LIST_EACH (const char, name, &names) {
            const char *record =
                str_ends(name, ".dist-info")
                    ? fs_read_text(str_format("%s/%s/%s/RECORD", prefix, site, name))
                    : NULL;
            if (record && strstr(record, line))
                return str_replace(str_before(name, "-"), "_", "-");
        }
    }
    return command_name(script);
}

bool guard_install(const struct strings *scripts, const char *folder, struct strings *env,
                   struct err *e)
{
    bool batch = *sys_target()->program_suffix;
    const char *path = proc_variable(env, "PATH"), *note = path_join(folder, CALLED);
    if (!fs_make_folders(folder, e))
        return false;
    LIST_EACH (const char, script, scripts) {
        const char *name = command_name(script);
        const char *words = str_format("ocl-setup: %s is not in this Python environment", name);
        const char *text = batch ? str_format("@echo %s 1>&2\r\n@>>\"%%~dp0" CALLED
                                              "\" echo %s\r\n@exit /b 127\r\n",
                                              words, name)
                                 : str_format("#!/bin/sh\necho '%s' >&2\necho %s >>%s\nexit 127\n",
                                              words, name, text_shell_word(note));
        struct fs_output file;
        if (!fs_create(str_format("%s/%s%s", folder, name, batch ? ".cmd" : ""), true, &file, e) ||
            !fs_finish(&file, fs_put(&file, text, strlen(text), e), e))
            return false;
    }
    list_add(env, str_format("PATH=%s%s%s", sys_native_path(folder), sys_target()->list_separator,
                             path ? path : ""));
    return true;
}

bool guard_allows(const char *command, const char *venv_folder, struct err *e)
{
    if (!strpbrk(command, "/\\") || path_within(fs_resolve(command), venv_folder) ||
        !is_outside_script(command))
        return true;
    err_set(e, ERR_USAGE, "%s names a Python of its own, which is not this environment's", command);
    return err_fix(e, "run it as `python %s`; or add %s to --with, and run it by its name alone",
                   command, package_of(command));
}

bool guard_was_kept(const char *folder, struct err *e)
{
    struct strings called = str_split(fs_read_text(path_join(folder, CALLED)), " \r\n");
    if (!called.count)
        return true;
    const char *name = called.items[0], *script = proc_find(name) ? proc_find(name) : name;
    err_set(e, ERR_USAGE, "%s is not in this Python environment, and %s would run another Python",
            name, sys_native_path(script));
    return err_fix(e, "add %s to --with", package_of(script));
}
