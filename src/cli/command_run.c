#include "app/run.h"
#include "app/run_python.h"
#include "cli/show.h"
#include "cli/show_steps.h"
#include "cli/table.h"
#include "host/python.h"
#include "os/proc.h"

static int show_plan(struct console *console, const struct run *run, const struct strings *command)
{
    cJSON *json = console_json(true);
    show_runtime_json(cJSON_AddObjectToObject(json, "runtime"), &run->tree->receipt);
    show_variables_json(json, &run->env);
    if (!console->json) {
        show_steps(&run->steps);
        console_field(run->tree->source == TREE_OFFERED ? "Install" : "Use", "%s",
                      run->tree->receipt.tree);
        if (run->tree->simulator)
            console_field("Simulator", "%s", run->tree->simulator->receipt.tree);
        LIST_EACH (const char, variable, &run->env)
            console_field(str_glob("**=**", variable) ? "Set" : "Unset", "%s", variable);
        console_field("Run", "%s", str_join(command, " "));
    }
    return console_finish(console, json, NULL);
}

static bool prepare(const struct app *app, const struct options *options, struct run *run,
                    struct err *e)
{
    struct run_options how = options_run(options);
    const struct request *runtime = NULL;
    *run = (struct run){0};
    /* A lock may add several runtimes, and the first is used. Naming several is an error. */
    size_t named = 0;
    LIST_EACH (const char, word, &options->runtimes) {
        struct request request;
        named +=
            catalog_request(&app->catalog, word, &request, e) && !needs_runtime(request.runtime);
    }
    LIST_EACH (const struct request, request, &options->requests) {
        if (needs_runtime(request->runtime))
            list_add(&how.addons, request);
        else if (!runtime)
            runtime = request;
        else if (named > 1)
            return err_set(e, ERR_USAGE, "run does not expect '%s': it takes one runtime",
                           request->runtime ? request->runtime->name : "auto");
    }
    const char *usual = python_on_path() ? python_on_path() : "3.x";
    struct python_goal python = {.version = options->python ? options->python : usual};
    return run_prepare(app, &how, runtime, run, e) &&
           (!how.build_kit || run_add_kit(app, &how, run, e)) &&
           ((!options->python && !how.with.count) ||
            run_add_python(app, &how, MEM_COPY(&python), run, e));
}

int command_run(struct app *app, const struct options *options, struct console *console)
{
    struct run run;
    struct err e = {0};
    int status = EXIT_OWN_ERROR;
    bool ran = false;
    if (prepare(app, options, &run, &e)) {
        if (options->dry_run)
            return show_plan(console, &run, &options->command);
        list_add(&run.addons, run.tree);
        if (run.tree->simulator)
            list_add(&run.addons, run.tree->simulator);
        LIST_EACH (const struct tree, tree, &run.addons)
            if (tree->source == TREE_OFFERED)
                say_step(app->events, "Licence: %s (%s)", tree->runtime->licence,
                         show_licence_path(&tree->receipt));
        ran = run_command(app, &run, &options->command, &status, &e);
    }
    if (!ran)
        console_finish(console, NULL, &e);
    run_finish(app, &run);
    proc_end_like_command();
    return status;
}
