#include "ci/shell.h"

#include "base/text.h"

#include "os/sys.h"

#include <string.h>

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

bool shell_format(format_line *format, const struct list *variables, const char **text,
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

const char *shell_default(void)
{
    return sys_is("windows") && !sys_env("MSYSTEM") ? "pwsh" : "sh";
}

bool shell_script(const char *shell, const struct list *variables, const char **text, struct err *e)
{
    static const struct {
        const char *name;
        format_line *format;
    } SHELLS[] = {{"sh", for_sh},     {"bash", for_sh},      {"zsh", for_sh},
                  {"fish", for_fish}, {"pwsh", for_pwsh},    {"powershell", for_pwsh},
                  {"cmd", for_cmd},   {"dotenv", for_dotenv}};
    for (size_t i = 0; i < COUNT(SHELLS); i++)
        if (str_equal(str_lower(shell), SHELLS[i].name))
            return shell_format(SHELLS[i].format, variables, text, e);
    struct list names = str_split(SHELL_NAMES, " ");
    err_set(e, ERR_USAGE, "unknown shell '%s'%s", shell, str_suggest(shell, &names));
    return err_fix(e, "choose one of %s", str_join(&names, ", "));
}
