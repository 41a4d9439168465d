#include "app/fetch.h"
#include "base/text.h"
#include "catalog/parts.h"
#include "cli/table.h"

int command_fetch(struct app *app, const struct options *options, struct console *console)
{
    const struct fetch_request request = {options->requests,       options_sources(options),
                                          options_target(options), options->to,
                                          options->dry_run,        options->rules.sanitize};
    struct fetch_result result;
    struct err e = {0};
    if (!app_fetch(app, &request, &result, &e))
        return console_finish(console, NULL, &e);
    bool dry_run = options->dry_run, text = !console->json && (!console->quiet || dry_run);
    cJSON *json = console_json(true);
    json_put(json, "folder", result.folder);
    cJSON *files = cJSON_AddArrayToObject(json, "files");
    if (text)
        console_line(STYLE_BOLD, dry_run ? "Dry run: this would save in " : "Saved in ",
                     result.folder);
    LIST_EACH (const struct package, package, &result.packages) {
        cJSON *item = json_append_object(files);
        json_put(item, "file", package->file);
        json_put(item, "sha256", package->sha256);
        if (text)
            console_field("File", "%s", package->file);
    }
    struct strings names = {0};
    LIST_EACH (const struct release, release, &result.releases) {
        const struct runtime *runtime = catalog_runtime(&app->catalog, release->runtime);
        struct strings words = parts_words(release);
        if ((!release->addon && release != result.simulator) ||
            str_equal(release->runtime, LEVEL_ZERO) || needs_runtime(runtime))
            list_extend(&names, &words);
        if (text)
            console_field("Licence", "%s: %s", release->runtime, runtime->licence);
    }
    json_put_texts(json, "runtimes", &names);
    if (text && !dry_run)
        console_field("Next", "ocl-setup install %s%s --from %s",
                      names.count ? str_join(&names, " ") : "none",
                      request.sanitize ? " --sanitize" : "", text_shell_word(result.folder));
    return console_finish(console, json, NULL);
}
