#include "ci/shell.h"

#include "base/text.h"
#include "os/sys.h"

#include <string.h>

/* On Windows, cuts `value` down to what it appends to PATH. Shells get just that: Git Bash has its
 * own spelling of PATH, and PowerShell may not read the rest of it back as UTF-8. */
static bool cut_to_addition(const char *name, const char **value)
{
    const char *now = sys_env("PATH");
    if (!sys_target()->drive_letters || !str_equal(name, "PATH") || !now ||
        !str_starts(*value, now))
        return false;
    *value += strlen(now);
    return true;
}

const char *shell_line_sh(const char *name, const char *value)
{
    if (!cut_to_addition(name, &value))
        return str_format("export %s=%s\n", name, text_shell_word(value));
    struct strings folders = str_split(str_replace(value, "\\", "/"), ";");
    const char *line = "export PATH=\"$PATH\"";
    LIST_EACH (const char, folder, &folders)
        line = str_format("%s:%s", line,
                          text_shell_word(str_glob("*:/**", folder)
                                              ? str_format("/%.1s%s", str_lower(folder), folder + 2)
                                              : folder));
    return str_format("%s\n", line);
}

static const char *for_fish(const char *name, const char *value)
{
    value = str_replace(str_replace(value, "\\", "\\\\"), "'", "\\'");
    return str_format("set -gx %s '%s'\n", name, value);
}

/* Writes the value as one line of ASCII, since a pipe feeds Invoke-Expression one line at a time,
 * in the console's code page. */
static const char *piped_pwsh_word(const char *text)
{
    struct buf escaped = {0};
    bool plain = true;
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        bool printable = *c >= ' ' && *c <= '~';
        plain &= printable;
        buf_addf(&escaped, printable && *c != '%' ? "%c" : "%%%02X", *c);
    }
    const char *word = text_pwsh_word(buf_finish(&escaped));
    return plain ? text_pwsh_word(text) : str_format("[Uri]::UnescapeDataString(%s)", word);
}

static const char *for_pwsh(const char *name, const char *value)
{
    if (cut_to_addition(name, &value))
        return str_format("$env:PATH += %s\n", piped_pwsh_word(value));
    return str_format("$env:%s = %s\n", name, piped_pwsh_word(value));
}

static const char *for_cmd(const char *name, const char *value)
{
    bool added = cut_to_addition(name, &value);
    if (!added && strpbrk(value, "\"\r\n"))
        return NULL;
    return str_format("set \"%s=%s%s\"\n", name, added ? "%PATH%" : "",
                      str_replace(value, "%", "%%"));
}

const char *shell_line_dotenv(const char *name, const char *value)
{
    return strpbrk(value, "\r\n") ? NULL : str_format("%s=%s\n", name, value);
}

bool shell_format(format_line *format, const struct strings *variables, const char **text,
                  struct err *e)
{
    struct strings lines = {0};
    LIST_EACH (const char, variable, variables) {
        const char *name = str_before(variable, "=");
        const char *line = format(name, variable + strlen(name) + 1);
        if (!line)
            return err_set(e, ERR_USAGE, "this format cannot hold the value of %s", name);
        list_add(&lines, line);
    }
    *text = str_join(&lines, "");
    return true;
}

bool shell_script(const char *shell, const struct strings *variables, const char **text,
                  struct err *e)
{
    static const struct {
        const char *name;
        format_line *format;
    } SHELLS[] = {{"sh", shell_line_sh}, {"bash", shell_line_sh},      {"zsh", shell_line_sh},
                  {"fish", for_fish},    {"pwsh", for_pwsh},           {"powershell", for_pwsh},
                  {"cmd", for_cmd},      {"dotenv", shell_line_dotenv}};
    for (size_t i = 0; i < COUNT(SHELLS); i++)
        if (str_equal(str_lower(shell), SHELLS[i].name))
            return shell_format(SHELLS[i].format, variables, text, e);
    struct strings names = str_split(SHELL_NAMES, " ");
    err_set(e, ERR_USAGE, "unknown shell '%s'%s", shell, str_suggest(shell, &names));
    return err_fix(e, "choose one of %s", str_join(&names, ", "));
}
