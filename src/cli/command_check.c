#include "cli/publish.h"
#include "cli/show.h"
#include "cli/table.h"

int command_check(struct app *app, struct console *console)
{
    struct check result;
    struct err e = {0};
    bool ok = app_check(app, &result, &e);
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
