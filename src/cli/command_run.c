#include "app/run.h"
#include "cli/show.h"
#include "cli/show_steps.h"
#include "cli/table.h"

static int show_plan(struct console *console, const struct run *run, const struct strings *command)
{
    cJSON *json = console_json(true);
    show_runtime_json(cJSON_AddObjectToObject(json, "runtime"), &run->tree->receipt);
    show_variables_json(json, &run->env);
    if (!console->json) {
        show_steps(&run->steps);
        console_field(run->tree->source == TREE_OFFERED ? "Install" : "Use", "%s",
                      run->tree->receipt.tree);
        LIST_EACH (const char, variable, &run->env)
            console_field(str_glob("**=**", variable) ? "Set" : "Unset", "%s", variable);
        console_field("Run", "%s", str_join(command, " "));
    }
    return console_finish(console, json, NULL);
}

int command_run(struct app *app, const struct options *options, struct console *console)
{
    const struct run_options how = options_run(options);
    struct run run;
    struct err e = {0};
    int status = EXIT_OWN_ERROR;
    bool ran = false;
    if (run_prepare(app, &how, options->requests.count ? options->requests.items[0] : NULL, &run,
                    &e)) {
        if (options->dry_run)
            return show_plan(console, &run, &options->command);
        if (run.tree->source == TREE_OFFERED)
            say_step(app->events, "Licence: %s (%s)", run.tree->runtime->licence,
                     show_licence_path(&run.tree->receipt));
        ran = run_command(app, &run, &options->command, options->strict, &status, &e);
    }
    if (!ran)
        console_finish(console, NULL, &e);
    run_finish(app);
    return status;
}
