#include "app/reproduce.h"
#include "cli/show.h"
#include "cli/show_steps.h"
#include "cli/table.h"
#include "os/proc.h"
#include "os/sys.h"

static void announce(const struct app *app, const struct replay *replay)
{
    const struct release *release = &replay->run.tree->receipt.release;
    if (replay->unmatched.count)
        say_warning(app->events, "this does not match the report in:\n%s",
                    str_join(&replay->unmatched, "\n"));
    if (replay->lacks_project)
        say_warning(app->events,
                    "the job had installed %s from its own files. To install your working copy, "
                    "run this command in its folder, and add `--with .`",
                    replay->lacks_project);
    struct strings settings = rules_as_options(&replay->run.rules);
    list_extend(&settings, &replay->variables);
    say_step(app->events, "Using %s %s (%s)%s%s", release->runtime, release->version,
             origin_name(release->origin), settings.count ? " with " : "",
             str_join(&settings, " "));
}

/* With no command, reproduce the check itself. */
static int check_instead(const struct app *app, const struct run_options *how,
                         struct console *console, const struct replay *replay)
{
    struct check check = {0};
    struct err e = {0};
    bool ok = how->dry_run || app_check_replay(app, &how->check, replay, &check, &e);
    if (how->dry_run && !console->json)
        show_steps(&replay->run.steps);
    cJSON *json = console_json(ok);
    describe_check(json, &check);
    json_put_texts(json, "unmatched", &replay->unmatched);
    show_variables_json(json, &replay->run.env);
    if (!console->json && !console->quiet)
        show_devices(console, &check);
    return console_finish(console, json, ok ? NULL : &e);
}

int command_reproduce(struct app *app, const struct options *options, struct console *console)
{
    const struct reproduce_request request = {options->files.items[0], options->trust,
                                              options_run(options)};
    struct replay replay;
    struct err e = {0};
    int status = EXIT_OWN_ERROR;
    bool ok = app_prepare_replay(app, &request, &replay, &e);
    if (ok)
        announce(app, &replay);
    if (ok && replay.cores)
        sys_limit_cores(replay.cores);
    if (ok && (!options->command.count || options->dry_run))
        status = check_instead(app, &request.run, console, &replay);
    else if (!ok || !run_command(app, &replay.run, &options->command, &status, &e))
        console_finish(console, NULL, &e);
    run_finish(app, &replay.run);
    proc_end_like_command();
    return status;
}
