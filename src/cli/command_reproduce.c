#include "app/check.h"
#include "app/describe.h"
#include "app/lease.h"
#include "app/reproduce.h"
#include "cli/show.h"
#include "cli/table.h"
#include "os/sys.h"

static void announce(const struct app *app, const struct replay *replay)
{
    const struct release *release = &replay->run.acquired.receipt.release;
    if (replay->unmatched.count)
        say_warning(app->events, "this does not match the report in:\n%s",
                    str_join(&replay->unmatched, "\n"));
    say_step(app->events, "Using %s %s (%s)%s%s", release->runtime, release->version,
             origin_name(release->origin), replay->variables.count ? " with " : "",
             str_join(&replay->variables, " "));
}

/* With no command, the check is what is reproduced. */
static int check_instead(const struct app *app, struct console *console,
                         const struct replay *replay)
{
    struct check check = {0};
    struct err e = {0};
    bool ok = app->options->dry_run ||
              check_run(app, &replay->run.env, &(struct expectation_list){0}, &check, &e);
    cJSON *json = console_json(ok);
    describe_check(json, &check);
    json_put_texts(json, "unmatched", &replay->unmatched);
    show_variables_json(json, &replay->run.env);
    if (!console->json && !console->quiet)
        show_devices(console, &check);
    return console_finish(console, json, ok ? NULL : &e);
}

int command_reproduce(struct app *app, struct console *console)
{
    /* A runtime that fails its check may be the very thing to reproduce. */
    struct options options = *app->options;
    struct app own = *app;
    app = &own;
    options.no_check = true;
    own.options = &options;
    struct replay replay;
    struct err e = {0};
    int status = EXIT_OWN_ERROR;
    bool ok = app_prepare_replay(app, &replay, &e);
    if (ok)
        announce(app, &replay);
    if (ok && replay.cores)
        sys_limit_cores(replay.cores);
    if (ok && (!options.command.count || options.dry_run))
        status = check_instead(app, console, &replay);
    else if (!ok || !app_run(app, &replay.run, &status, &e))
        console_finish(console, NULL, &e);
    if (!lease_end(&e))
        say_warning(app->events, "%s", e.message);

    return status;
}
