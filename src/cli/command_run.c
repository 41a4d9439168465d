#include "app/lease.h"
#include "app/run.h"
#include "cli/show.h"
#include "cli/table.h"

static int show_plan(struct console *console, const struct run *run, const struct strings *command)
{
    cJSON *json = console_json(true);
    show_runtime_json(cJSON_AddObjectToObject(json, "runtime"), &run->acquired.receipt);
    show_variables_json(json, &run->env);
    if (!console->json) {
        console_field(run->acquired.fresh ? "Install" : "Use", "%s", run->acquired.receipt.tree);
        LIST_EACH (const char, variable, &run->env)
            console_field(str_glob("**=**", variable) ? "Set" : "Unset", "%s", variable);
        console_field("Run", "%s", str_join(command, " "));
    }
    return console_finish(console, json, NULL);
}

int command_run(struct app *app, struct console *console)
{
    struct run run;
    struct err e = {0};
    int status = EXIT_OWN_ERROR;
    bool ran = false;
    if (app_prepare_run(app, &run, &e)) {
        if (app->options->dry_run)
            return show_plan(console, &run, &app->options->command);
        if (run.acquired.fresh)
            say_step(app->events, "Licence: %s (%s)", run.acquired.runtime->licence,
                     show_licence_path(&run.acquired.receipt));
        ran = app_run(app, &run, &status, &e);
    }
    if (!ran)
        console_finish(console, NULL, &e);
    if (!lease_end(&e))
        say_warning(app->events, "%s", e.message);
    return status;
}
