#include "app/doctor.h"
#include "base/markdown.h"
#include "cli/chain.h"
#include "cli/publish.h"
#include "cli/show.h"
#include "cli/table.h"
#include "host/cpu.h"
#include "os/sys.h"

#include <stdio.h>

static const char *headline(const struct doctor_result *result)
{
    const struct check *check = &result->check;
    if (result->runs.count && result->runs.items[0]->problem)
        return "The command fails.";
    const struct finding *top = check->findings.count ? check->findings.items[0] : NULL;
    if (top && top->severity == SEVERITY_ERROR)
        return "The program would not get a working device.";
    if (result->runs.count && !(top && top->severity == SEVERITY_WARNING))
        return "A device computes correctly, and the command passes.";
    return top && top->severity == SEVERITY_WARNING ? "A device computes correctly, with warnings."
                                                    : "A device computes correctly.";
}

static void show_text(const struct doctor_result *result, bool ok, bool offer_fix)
{
    LIST_EACH (const struct repair_note, note, &result->repairs)
        console_line(note->ok ? STYLE_GOOD : STYLE_WARNING, note->ok ? "Fixed " : "Could not fix ",
                     str_format("%s: %s", note->finding->id, note->done));
    if (result->repairs.count)
        console_line(STYLE_PLAIN, "",
                     "`ocl-setup uninstall --all` undoes the repairs. The state is now:");
    struct strings lines = chain_lines(&result->check);
    LIST_EACH (const char, line, &lines)
        console_line(STYLE_PLAIN, "", line);
    show_stacks(&result->check);
    LIST_EACH (const struct finding, finding, &result->check.findings) {
        static const enum style STYLES[] = {STYLE_BAD, STYLE_WARNING, STYLE_BOLD};
        console_line(STYLE_PLAIN, "", "");
        console_line(STYLES[finding->severity], str_format("%s ", severity_name(finding->severity)),
                     str_format("%s: %s", finding->id, finding->subject));
        console_field_lines("Cause", finding->cause);
        console_field_lines("Fix", finding->fix);
        if (offer_fix && finding->remedy.kind && finding->remedy.kind != REMEDY_DROP_ENTRIES &&
            finding->severity != SEVERITY_NOTE)
            console_field_lines("", "or run `ocl-setup doctor --fix`");
    }
    console_line(STYLE_PLAIN, "", "");
    console_line(ok ? STYLE_GOOD : STYLE_BAD, headline(result), "");
}

static const char *as_markdown(const struct doctor_result *result)
{
    struct buf out = {0};
    struct strings lines = chain_lines(&result->check);
    buf_addf(&out,
             "### ocl-setup doctor\n\n%s\n\nocl-setup " OCL_SETUP_VERSION " on %s, %s\n\n%s\n",
             headline(result), sys_target()->name, markdown_text(host_cpu().model),
             markdown_block(str_join(&lines, "\n")));
    LIST_EACH (const struct repair_note, note, &result->repairs)
        buf_addf(&out, "- %s `%s`: %s\n", note->ok ? "Fixed" : "Could not fix", note->finding->id,
                 markdown_text(note->done));
    LIST_EACH (const struct finding, finding, &result->check.findings)
        buf_addf(&out, "\n#### %s `%s`: %s\n\n%s\nFix:\n\n%s", severity_name(finding->severity),
                 finding->id, markdown_text(finding->subject), markdown_block(finding->cause),
                 markdown_block(finding->fix));
    return buf_finish(&out);
}

static cJSON *as_json(const struct doctor_result *result, bool ok)
{
    cJSON *json = console_json(ok);
    describe_check(json, &result->check);
    cJSON_AddItemToObject(json, "drivers", describe_drivers(&result->check));
    cJSON *repairs = cJSON_AddArrayToObject(json, "repairs");
    LIST_EACH (const struct repair_note, note, &result->repairs) {
        cJSON *item = json_append_object(repairs);
        json_put(item, "id", note->finding->id);
        json_put(item, "subject", note->finding->subject);
        cJSON_AddBoolToObject(item, "ok", note->ok);
        json_put(item, "action", note->done);
    }
    cJSON *runs = cJSON_AddArrayToObject(json, "runs");
    LIST_EACH (const struct command_run, run, &result->runs) {
        cJSON *item = json_append_object(runs);
        json_put(item, "change", run->change);
        cJSON_AddBoolToObject(item, "ok", !run->problem);
        json_put(item, "problem", run->problem);
        if (run->launches != LAUNCHES_UNKNOWN)
            cJSON_AddNumberToObject(item, "launches", (double)run->launches);
    }
    show_variables_json(json, &result->variables);
    cJSON_AddBoolToObject(json, "needs_env", result->needs_env);
    return json;
}

int command_doctor(struct app *app, const struct options *options, struct console *console)
{
    struct doctor_result result;
    struct err e = {0};
    const struct doctor_request request = {options_check(options), options->fix, options->command,
                                           options->timeout_given ? options->timeout : 0,
                                           options->from};
    bool ok = app_doctor(app, &request, &result, &e);
    if (!result.check.diagnosis)
        return console_finish(console, NULL, &e);
    struct strings outputs = {0}, ids = {0};
    LIST_EACH (const struct finding, finding, &result.check.findings)
        str_list_once(&ids, finding->id);
    list_add(&outputs, str_format("ok=%s", ok ? "true" : "false"));
    list_add(&outputs, str_format("findings=%s", str_join(&ids, ",")));
    console_commands(console, &result.ci_commands);
    publish(console, &outputs, as_markdown(&result));
    if (!console->json && options->markdown)
        fputs(as_markdown(&result), stdout);
    else if (!console->json && !console->quiet)
        show_text(&result, ok, !options->fix);
    if (!console->json && result.needs_env) {
        say_step(app->events, "The repairs need variables. To set them in this shell, run:");
        console_line(STYLE_PLAIN, "", host_eval_command(result.root));
    }
    console->error_shown = !console->json && !console->quiet && e.kind == ERR_CHECK;
    return console_finish(console, as_json(&result, ok), ok ? NULL : &e);
}
