#include "app/check.h"
#include "cli/publish.h"
#include "cli/show.h"
#include "cli/table.h"

int command_check(struct app *app, const struct options *options, struct console *console)
{
    const struct check_request request = options_check(options);
    struct check result;
    struct err e = {0};
    bool ok = app_check(app, &options->requests, &request, &result, &e);
    if (!console->json && !console->quiet && (result.verdicts.count || result.stacks.count)) {
        console_line(ok ? STYLE_GOOD : STYLE_BAD,
                     ok ? "The compute check passed." : "The check failed.", "");
        show_devices(console, &result);
        if (result.listing.loader)
            console_field("Loader", "%s", show_loader(&result.listing));
        show_stacks(&result);
    }
    publish_check(console, &result, ok ? NULL : &e);
    cJSON *json = console_json(ok);
    describe_check(json, &result);
    return console_finish(console, json, ok ? NULL : &e);
}
