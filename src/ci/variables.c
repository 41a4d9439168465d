#include "ci/variables.h"

#include "base/text.h"
#include "os/fs.h"
#include "os/sys.h"

#include <string.h>

/* Gives NULL for a value that the format cannot hold. */
typedef const char *format_line(const char *name, const char *value);

/* On Windows, the folder that `value` appends to PATH. Shells get just that: Git Bash has its own
 * spelling of PATH, and PowerShell may not read the rest of it back as UTF-8. */
static const char *added_to_path(const char *name, const char *value)
{
    const char *last = strrchr(value, ';');
    return last && str_equal(name, "PATH") && sys_is("windows") ? last + 1 : NULL;
}

static const char *for_sh(const char *name, const char *value)
{
    const char *added = added_to_path(name, value);
    if (added) {
        added = str_replace(added, "\\", "/");
        if (str_glob("*:/**", added))
            added = str_format("/%.1s%s", str_lower(added), added + 2);
        return str_format("export PATH=\"$PATH\":%s\n", text_shell_word(added));
    }
    return str_format("export %s=%s\n", name, text_shell_word(value));
}

static const char *for_fish(const char *name, const char *value)
{
    value = str_replace(str_replace(value, "\\", "\\\\"), "'", "\\'");
    return str_format("set -gx %s '%s'\n", name, value);
}

static const char *for_pwsh(const char *name, const char *value)
{
    const char *added = added_to_path(name, value);
    if (added)
        return str_format("$env:PATH += %s\n", text_pwsh_word(str_format(";%s", added)));
    return str_format("$env:%s = %s\n", name, text_pwsh_word(value));
}

static const char *for_cmd(const char *name, const char *value)
{
    if (!added_to_path(name, value) && strpbrk(value, "\"\r\n"))
        return NULL;
    const char *added = added_to_path(name, value);
    return str_format("set \"%s=%s%s\"\n", name, added ? "%PATH%;" : "",
                      str_replace(added ? added : value, "%", "%%"));
}

static const char *for_dotenv(const char *name, const char *value)
{
    return strpbrk(value, "\r\n") ? NULL : str_format("%s=%s\n", name, value);
}

static const char *for_github(const char *name, const char *value)
{
    const char *line = for_dotenv(name, value), *end = "OCL_SETUP_END";
    while (strstr(value, end))
        end = str_format("%s_", end);
    return line ? line : str_format("%s<<%s\n%s\n%s\n", name, end, value, end);
}

static const char *for_azure(const char *name, const char *value)
{
    value = str_replace(str_replace(str_replace(value, "%", "%AZP25"), "\r", "%0D"), "\n", "%0A");
    return str_format("##vso[task.setvariable variable=%s]%s\n", name, value);
}

static bool format_all(format_line *format, const struct list *variables, const char **text,
                       struct err *e)
{
    struct list lines = {0};
    LIST_EACH (const char, variable, variables) {
        const char *name = str_slice(variable, strcspn(variable, "="));
        const char *line = format(name, variable + strlen(name) + 1);
        if (!line)
            return err_set(e, ERR_USAGE, "this format cannot hold the value of %s", name);
        list_add(&lines, line);
    }
    *text = str_join(&lines, "");
    return true;
}

const char *variables_default_shell(void)
{
    return sys_is("windows") && !sys_env("MSYSTEM") ? "pwsh" : "sh";
}

bool variables_for_shell(const char *shell, const struct list *variables, const char **text,
                         struct err *e)
{
    static const struct {
        const char *name;
        format_line *format;
    } SHELLS[] = {{"sh", for_sh},     {"bash", for_sh},      {"zsh", for_sh},
                  {"fish", for_fish}, {"pwsh", for_pwsh},    {"powershell", for_pwsh},
                  {"cmd", for_cmd},   {"dotenv", for_dotenv}};
    for (size_t i = 0; i < COUNT(SHELLS); i++)
        if (str_equal(str_lower(shell), SHELLS[i].name))
            return format_all(SHELLS[i].format, variables, text, e);
    struct list names = str_split(SHELL_NAMES, " ");
    err_set(e, ERR_USAGE, "unknown shell '%s'%s", shell, str_suggest(shell, &names));
    return err_fix(e, "choose one of %s", str_join(&names, ", "));
}

static const struct ci_system {
    const char *name;
    const char *marker; /* set in this system's jobs */
    const char *file;   /* the variable that names the file to append to; NULL for the log */
    format_line *format;
} SYSTEMS[] = {
    {"GitHub Actions", "GITHUB_ENV", "GITHUB_ENV", for_github},
    {"Azure Pipelines", "TF_BUILD", NULL, for_azure},
    {"CircleCI", "CIRCLECI", "BASH_ENV", for_sh},
};

static const struct ci_system *current_system(void)
{
    for (size_t i = 0; i < COUNT(SYSTEMS); i++)
        if (sys_env(SYSTEMS[i].marker) && (!SYSTEMS[i].file || sys_env(SYSTEMS[i].file)))
            return &SYSTEMS[i];
    return NULL;
}

const char *variables_ci_system(void)
{
    const struct ci_system *system = current_system();
    return system ? system->name : NULL;
}

bool variables_export(const struct list *variables, const char **print, struct err *e)
{
    const struct ci_system *system = current_system();
    const char *text = NULL;
    *print = NULL;
    if (!system || !format_all(system->format, variables, &text, e))
        return !system;
    if (system->file)
        return fs_append(sys_env(system->file), text, e);
    *print = text;
    return true;
}
