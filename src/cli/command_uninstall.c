#include "app/uninstall.h"
#include "cli/show.h"
#include "cli/table.h"

int command_uninstall(struct app *app, struct console *console)
{
    struct uninstall result;
    struct err e = {0};
    bool ok = app_uninstall(app, &result, &e), dry_run = app->options->dry_run;
    if (!console->json && (!console->quiet || dry_run)) {
        if (result.removed.count)
            console_line(STYLE_BOLD, dry_run ? "Dry run: this would remove " : "Removed ",
                         str_join(&result.removed, ", "));
        else if (ok && !result.changes.count && !result.kept.count && !result.restored.count)
            console_line(STYLE_PLAIN, "", "Nothing to remove: no such runtime is installed.");
        show_changes(&result.changes, "Kept", "Unwired");
        show_changes(&result.restored, "Restored", "Removed");
        LIST_EACH (const char, id, &result.kept)
            console_field("Kept", "%s, which this job is not alone in using", id);
    }
    console_commands(console, &result.ci_commands);
    cJSON *json = console_json(ok);
    json_put_texts(json, "removed", &result.removed);
    json_put_texts(json, "kept", &result.kept);
    list_extend(&result.changes, &result.restored);
    show_changes_json(json, "changes", &result.changes);
    return console_finish(console, json, ok ? NULL : &e);
}
