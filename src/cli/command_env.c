#include "app/env.h"
#include "ci/shell.h"
#include "cli/show.h"
#include "cli/table.h"

#include <stdio.h>

int command_env(struct app *app, const struct options *options, struct console *console)
{
    const char *shell = options->shell ? options->shell : host_shell(), *text = NULL;
    struct strings variables = {0};
    struct err e = {0};
    /* The first call only refuses a mistyped shell, before anything is refreshed. */
    if (!shell_script(shell, &variables, &text, &e) || !app_env(app, &variables, &e) ||
        !shell_script(shell, &variables, &text, &e))
        return console_finish(console, NULL, &e);
    if (!console->json)
        fputs(text, stdout);
    cJSON *json = console_json(true);
    show_variables_json(json, &variables);
    return console_finish(console, json, NULL);
}
