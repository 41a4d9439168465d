#include "app/report.h"
#include "cli/publish.h"
#include "cli/table.h"

int command_report(struct app *app, const struct options *options, struct console *console)
{
    const char *path = options->output;
    cJSON *report = NULL;
    struct check_request request = options_check(options);
    request.list_only = options->no_check;
    struct err e = {0};
    if (!app_report(app, &request, &report, &e) || !publish_report(console, report, path, &e))
        return console_finish(console, NULL, &e);
    bool passed = json_flag(json_get(report, "check"), "ok");
    if (!console->json && !console->quiet) {
        console_line(STYLE_BOLD, "Wrote ", path);
        console_field("Check", "%s",
                      passed && request.list_only ? "skipped; a device is listed"
                      : passed                    ? "passed"
                                                  : "failed; the report has the findings");
        console_field("Replay", "%s", publish_replay_command(path));
    }
    cJSON *json = console_json(true);
    json_put(json, "file", path);
    cJSON_AddBoolToObject(json, "check_ok", passed);
    return console_finish(console, json, NULL);
}
