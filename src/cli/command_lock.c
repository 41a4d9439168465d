#include "app/lock.h"
#include "cli/table.h"

int command_lock(struct app *app, const struct options *options, struct console *console)
{
    const struct lock_request request = {options->requests,       options_sources(options),
                                         options_target(options), options->output,
                                         options->dry_run,        options->rules.sanitize};
    struct release_list releases = {0};
    struct err e = {0};
    if (!app_lock(app, &request, &releases, &e))
        return console_finish(console, NULL, &e);
    bool text = !console->json && !console->quiet;
    cJSON *json = console_json(true), *array = cJSON_AddArrayToObject(json, "releases");
    json_put(json, "file", options->output);
    if (text)
        console_line(STYLE_BOLD, options->dry_run ? "Dry run: this would write " : "Wrote ",
                     options->output);
    LIST_EACH (const struct release, release, &releases) {
        cJSON *item = json_append_object(array);
        json_put(item, "name", release->runtime);
        json_put(item, "version", release->version);
        json_put(item, "target", release->target);
        json_put(item, "origin", origin_name(release->origin));
        if (text)
            console_field("Locked", "%s %s for %s (%s)", release->runtime, release->version,
                          release->target, origin_name(release->origin));
    }
    return console_finish(console, json, NULL);
}
