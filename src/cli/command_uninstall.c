#include "app/uninstall.h"
#include "cli/show.h"
#include "cli/show_steps.h"
#include "cli/table.h"

static void show_result(const struct uninstall_result *result, bool ok, bool dry_run)
{
    const struct removal_outcome *outcome = &result->outcome;
    struct change_list unwired = steps_changes(&result->steps, STEP_WIRE),
                       restored = steps_changes(&result->steps, STEP_UNDO_REPAIRS);
    if (result->removed.count)
        console_line(STYLE_BOLD, dry_run ? "Dry run: this would remove " : "Removed ",
                     str_join(&result->removed, ", "));
    else if (ok && !unwired.count && !outcome->kept.count && !restored.count)
        console_line(STYLE_PLAIN, "", "Nothing to remove: no such runtime is installed.");
    if (dry_run)
        show_steps(&result->steps);
    show_changes(&unwired, "Kept", "Unwired");
    show_changes(&restored, "Restored", "Removed");
    LIST_EACH (const char, id, &outcome->kept)
        console_field(
            "Kept", "%s, %s", id,
            str_listed(&outcome->leased, id)
                ? "since a running command uses it; uninstall it again afterwards"
            : str_listed(&outcome->simulators, id)
                ? "since --sanitize needs it; first install the runtime without --sanitize"
                : "since this job is not the only one that uses it");
}

int command_uninstall(struct app *app, const struct options *options, struct console *console)
{
    const struct uninstall_request request = {options->requests, options->all,
                                              options->keep_preinstalled, options->dry_run};
    struct uninstall_result result;
    struct err e = {0};
    bool ok = app_uninstall(app, &request, &result, &e);
    if (!console->json && (!console->quiet || options->dry_run))
        show_result(&result, ok, options->dry_run);
    console_commands(console, &result.ci_commands);

    cJSON *json = console_json(ok);
    struct change_list changes = steps_changes(&result.steps, STEP_WIRE),
                       restored = steps_changes(&result.steps, STEP_UNDO_REPAIRS);
    list_extend(&changes, &restored);
    json_put_texts(json, "removed", &result.removed);
    json_put_texts(json, "kept", &result.outcome.kept);
    show_changes_json(json, "changes", &changes);
    return console_finish(console, json, ok ? NULL : &e);
}
