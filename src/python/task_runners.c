#include "python/task_runners.h"

#include "base/path.h"
#include "os/fs.h"
#include "os/proc.h"
#include "os/sys.h"

#include <string.h>

enum { TOX, NOX, HATCH, SUDO, TOOL_COUNT, MOST_ANCESTORS = 40 };

static const struct tool {
    const char *name;
    const char *files,
        *marks; /* it drops variables only if one of these files has one of these words */
    const char *before, *between, *after;
} TOOLS[TOOL_COUNT] = {
    [TOX] = {"tox", .before = "add ", ", ",
             " to pass_env in tox's settings, or start tox with `ocl-setup run -- tox`"},
    [NOX] = {"nox", "noxfile.py", "include_outer_env", "pass ", ", ",
             " in that session's env, or leave out include_outer_env=False"},
    [HATCH] = {"hatch", "hatch.toml pyproject.toml", "env-include env-exclude", "list ", ", ",
               " in env-include, and keep them out of env-exclude"},
    [SUDO] = {"sudo", .before = "use `sudo --preserve-env=", ",",
              "`, or `ocl-setup install --scope system`"},
};

static const char *tool_name(const char *word)
{
    return str_replace(str_lower(path_name(str_replace(word, "\\", "/"))), ".exe", "");
}

/* A tox environment that sets its own pass_env hides the base's, so it needs its own override. */
static void add_tox_sections(const char *file, struct strings *sections)
{
    struct strings lines = str_split(fs_read_text(file), "\r\n");
    const char *section = "";
    LIST_EACH (const char, line, &lines) {
        const char *key = str_trim(str_before(line, "=:"));
        if (*line == '[')
            section = str_replace(str_before(line + 1, "]"), "\"", "");
        if ((!str_equal(key, "pass_env") && !str_equal(key, "passenv")) || strpbrk(section, ";="))
            continue;
        if (str_starts(section, "testenv:") || str_starts(section, "env.") ||
            str_starts(section, "tool.tox.env."))
            str_list_once(sections, section);
    }
}

static void hand_on_to_tox(const struct strings *names, struct strings *env)
{
    struct strings files = str_split("tox.ini setup.cfg tox.toml pyproject.toml", " ");
    struct strings sections = str_split("testenv env_run_base tool.tox.env_run_base", " ");
    struct strings overrides = str_split(proc_variable(env, "TOX_OVERRIDE"), "");
    LIST_EACH (const char, file, &files)
        add_tox_sections(file, &sections);
    LIST_EACH (const char, section, &sections)
        list_add(&overrides, str_format("%s.pass_env+=%s", section, str_join(names, ",")));
    list_add(env, str_format("TOX_OVERRIDE=%s", str_join(&overrides, ";")));
}

static bool is_set_to_drop(const struct tool *tool)
{
    struct strings files = str_split(tool->files, " "), marks = str_split(tool->marks, " ");
    LIST_EACH (const char, file, &files) {
        const char *text = fs_read_text(file);
        LIST_EACH (const char, mark, &marks)
            if (text && strstr(text, mark))
                return true;
    }
    return !files.count;
}

struct strings task_runners_hand_on(const struct strings *names, struct strings *command,
                                    struct strings *env)
{
    struct strings words = str_split(str_join(command, " "), " \t\r\n;&|()"), used = {0},
                   warnings = {0};
    bool starts_with_sudo = str_equal(tool_name(command->items[0]), "sudo");
    for (size_t i = starts_with_sudo; i < words.count; i++)
        list_add(&used, tool_name(words.items[i]));
    hand_on_to_tox(names, env);
    for (size_t i = NOX; i < TOOL_COUNT; i++) {
        const struct tool *tool = &TOOLS[i];
        if (str_listed(&used, tool->name) && is_set_to_drop(tool))
            list_add(&warnings, str_format("%s may drop the variables that choose the runtime, and "
                                           "your tests would then get another or none; %s%s%s",
                                           tool->name, tool->before, str_join(names, tool->between),
                                           tool->after));
    }
    if (!starts_with_sudo)
        return warnings;
    struct strings longer = {0};
    list_add(&longer, command->items[0]);
    list_add(&longer, str_format("--preserve-env=%s,TOX_OVERRIDE", str_join(names, ",")));
    for (size_t i = 1; i < command->count; i++)
        list_add(&longer, command->items[i]);
    *command = longer;
    if (str_listed(names, sys_target()->library_variable))
        list_add(
            &warnings,
            str_format("sudo drops %s, which this runtime needs; put sudo in front of ocl-setup",
                       sys_target()->library_variable));
    return warnings;
}

/* As in `sudo ...`, `python .../bin/tox` and `python -m tox`. */
static const struct tool *tool_of(const struct strings *argv)
{
    size_t words = argv->count && str_starts(tool_name(argv->items[0]), "py") ? 3 : 1;
    for (size_t i = 0; i < argv->count && i < words; i++)
        for (size_t k = 0; k < TOOL_COUNT; k++)
            if (str_equal(tool_name(argv->items[i]), TOOLS[k].name))
                return &TOOLS[k];
    return NULL;
}

struct task_runner_loss task_runners_loss(void)
{
    struct task_runner_loss loss = {0};
    struct ancestor process = {.id = sys_process()};
    for (int depth = 0; !loss.env.count && depth < MOST_ANCESTORS && proc_parent(&process);
         depth++) {
        const struct tool *tool = tool_of(&process.argv);
        if (!tool)
            continue;
        loss = (struct task_runner_loss){tool->name, .before = tool->before, tool->between,
                                         tool->after};
        LIST_EACH (const char, variable, &process.env)
            if (strchr(variable, '=') &&
                !proc_variable(&(struct strings){0}, str_before(variable, "=")))
                list_add(&loss.env, variable);
    }
    return loss;
}
