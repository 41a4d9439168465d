#include "apply/changes.h"
#include "base/markdown.h"
#include "base/text.h"
#include "cli/junit.h"
#include "cli/publish.h"
#include "cli/table.h"
#include "os/interrupt.h"
#include "os/sys.h"

static const char *const OUTCOMES[] = {"passed", "failed",    "timed out",
                                       "error",  "cancelled", "not started"};
enum { SHOWN_LINES = 20 };

/* The cell's runtime and add-ons, in the form that --runtime and the action's input take. */
static const char *with_addons(const struct matrix *matrix, const struct cell *cell)
{
    struct strings words = str_split(cell->runtime, "");
    list_extend(&words, &matrix->addons);
    return str_join(&words, ",");
}

static const char *for_github(const struct matrix *matrix)
{
    cJSON *json = cJSON_CreateObject(), *include = cJSON_AddArrayToObject(json, "include");
    LIST_EACH (const struct cell, cell, &matrix->cells) {
        cJSON *item = json_append_object(include);
        json_put(item, "python", cell->python);
        json_put(item, "runtime", with_addons(matrix, cell));
    }
    return cJSON_PrintUnformatted(json);
}

/* Row 0 is the header. */
static const char **grid_row(const struct matrix *matrix, size_t row)
{
    size_t columns = matrix->runtimes.count;
    const char **cells = mem_array(columns + 1, sizeof(const char *));
    cells[0] = row ? matrix->pythons.items[row - 1]->name : "Python";
    for (size_t i = 0; i < columns; i++) {
        const struct cell *cell = row ? matrix->cells.items[(row - 1) * columns + i] : NULL;
        cells[i + 1] = !cell           ? matrix->runtimes.items[i]
                       : cell->problem ? str_upper(OUTCOMES[cell->outcome])
                                       : OUTCOMES[cell->outcome];
    }
    return cells;
}

static void add_each(struct strings *words, const char *option, struct strings values)
{
    LIST_EACH (const char, value, &values) {
        list_add(words, option);
        list_add(words, value);
    }
}

/* The command that runs this cell alone. */
static const char *rerun(const struct options *options, const struct matrix *matrix,
                         const struct cell *cell)
{
    const char *const texts[][2] = {{"--python", cell->python},
                                    {"--runtime", with_addons(matrix, cell)},
                                    {"--lock", options->lock},
                                    {"--like", options->like},
                                    {"--kernel-cache", options->kernel_cache},
                                    {"--cache", options->cache},
                                    {"--catalog", options->catalog},
                                    {"--root", options->root}};
    struct strings words = str_split("ocl-setup matrix", " "),
                   rules = rules_as_options(&options->rules);
    list_extend(&words, &rules);
    if (options->build_kit)
        list_add(&words, "--build-kit");
    if (options->no_check)
        list_add(&words, "--no-check");
    if (options->offline)
        list_add(&words, "--offline");
    if (options->timeout_given)
        list_add(&words, str_format("--timeout=%.15g", options->timeout));
    for (size_t i = 0; i < COUNT(texts); i++)
        add_each(&words, texts[i][0], str_split(texts[i][1], ""));
    add_each(&words, "--with", str_split(str_join(&options->with, "\n"), "\r\n"));
    add_each(&words, "--require", options->require);
    add_each(&words, "--from", options->from);
    list_add(&words, "--");
    list_extend(&words, &options->command);
    return text_command(&words, sys_target()->advice_syntax == SYNTAX_POWERSHELL);
}

static bool has_failed(const struct cell *cell)
{
    return cell->problem && cell->outcome != CELL_NOT_STARTED;
}

static void show_grid(const struct options *options, const struct matrix *matrix)
{
    for (size_t row = 0; row <= matrix->pythons.count; row++) {
        const char **cells = grid_row(matrix, row), *line = "";
        for (size_t i = 0; i <= matrix->runtimes.count; i++)
            line = str_format("%s%-14s ", line, cells[i]);
        console_line(row ? STYLE_PLAIN : STYLE_BOLD, str_trim(line), "");
    }
    LIST_EACH (const struct cell, cell, &matrix->cells) {
        if (!has_failed(cell))
            continue;
        console_line(STYLE_PLAIN, "", "");
        console_line(STYLE_BAD, str_format("Python %s, %s: ", cell->python, cell->runtime),
                     str_before(cell->problem, "\n"));
        console_field_lines("Output", text_last_lines(cell->output, SHOWN_LINES));
        console_field_lines("Rerun", rerun(options, matrix, cell));
        console_field("Log", "%s", sys_native_path(cell->log));
        if (cell->report)
            console_field("Report", "%s", sys_native_path(cell->report));
    }
}

static const char *as_markdown(const struct options *options, const struct matrix *matrix)
{
    size_t width = matrix->runtimes.count + 1;
    const char *text =
        str_format("### ocl-setup matrix\n\n%s", markdown_header(grid_row(matrix, 0), width));
    for (size_t row = 1; row <= matrix->pythons.count; row++)
        text = str_format("%s%s", text, markdown_row(grid_row(matrix, row), width));
    LIST_EACH (const struct cell, cell, &matrix->cells) {
        const char *name = markdown_text(str_format("Python %s, %s", cell->python, cell->runtime));
        if (has_failed(cell))
            text = str_format("%s\n%s:\n\n%s\nTo run it again:\n\n%s", text, name,
                              markdown_block(text_last_lines(cell->output, SHOWN_LINES)),
                              markdown_block(rerun(options, matrix, cell)));
        LIST_EACH (const char, warning, &cell->warnings)
            text = str_format("%s\n%s, a warning:\n\n%s", text, name,
                              markdown_block(str_format("%.2000s", warning)));
    }
    return text;
}

static cJSON *as_json(const struct options *options, const struct matrix *matrix, bool ok)
{
    cJSON *json = console_json(ok), *cells = cJSON_AddArrayToObject(json, "cells");
    LIST_EACH (const struct cell, cell, &matrix->cells) {
        cJSON *item = json_append_object(cells);
        json_put(item, "python", cell->python);
        json_put(item, "runtime", cell->runtime);
        cJSON_AddBoolToObject(item, "ok", !cell->problem);
        json_put(item, "outcome", OUTCOMES[cell->outcome]);
        json_put(item, "problem", cell->problem);
        cJSON_AddNumberToObject(item, "status", cell->status);
        cJSON_AddNumberToObject(item, "seconds", cell->seconds);
        json_put(item, "log", sys_native_path(cell->log));
        json_put(item, "report", sys_native_path(cell->report));
        json_put(item, "interpreter", sys_native_path(cell->interpreter));
        json_put(item, "python_version", cell->python_version);
        json_put(item, "runtime_version", cell->runtime_version);
        json_put(item, "platform", cell->platform);
        json_put(item, "device", cell->device);
        json_put_texts(item, "warnings", &cell->warnings);
        json_put(item, "rerun", rerun(options, matrix, cell));
    }
    return json;
}

/* Each cell's annotations went to its own log, so repeat them here. Most faults are the same in
 * every cell, so report each place once. */
static void tell_faults(const struct matrix *matrix, struct events *events)
{
    struct strings told = {0};
    LIST_EACH (const struct cell, cell, &matrix->cells) {
        LIST_EACH (const struct relayed, error, &cell->errors) {
            const char *key = error->place.file
                                  ? str_format("%s:%lu", error->place.file, error->place.line)
                                  : NULL;
            if (!key || str_listed(&told, key))
                continue;
            list_add(&told, key);
            events->finding(events, EVENT_ERROR, error->text, error->place);
        }
    }
}

static int finish(const struct options *options, struct console *console,
                  const struct matrix *matrix, struct strings *outputs)
{
    struct err e = {0};
    size_t failed = 0;
    LIST_EACH (const struct cell, cell, &matrix->cells)
        failed += cell->problem != NULL;
    tell_faults(matrix, &console->events);
    if (!console->json && !console->quiet)
        show_grid(options, matrix);
    list_add(outputs, str_format("logs=%s", sys_native_path(matrix->logs)));
    publish(console, outputs, as_markdown(options, matrix));
    bool ok =
        (!options->junit || changes_save(options->junit, junit_text(matrix), &e)) &&
        (!failed ||
         err_set(&e, ERR_CHECK, "%zu of %zu cells %s", failed, matrix->cells.count,
                 interrupt_pending() ? "had not passed when the matrix was cancelled" : "failed"));
    return console_finish(console, as_json(options, matrix, ok), ok ? NULL : &e);
}

int command_matrix(struct app *app, const struct options *options, struct console *console)
{
    const struct matrix_request request = {options->python,
                                           options->runtime_list,
                                           options->command,
                                           options->logs,
                                           options->lock,
                                           options->jobs,
                                           options->timeout_given ? options->timeout : 0,
                                           options_run(options)};
    struct matrix matrix;
    struct strings outputs = {0};
    struct err e = {0};
    if (!matrix_plan(app, &request, &matrix, &e))
        return console_finish(console, NULL, &e);
    list_add(&outputs, str_format("matrix=%s", for_github(&matrix)));
    if (options->emit) {
        console->json = false;
        console_line(STYLE_PLAIN, "", for_github(&matrix));
        publish(console, &outputs, NULL);
        return console_finish(console, NULL, NULL);
    }
    interrupt_hold();
    int status = matrix_run(app, &request, &matrix, &e)
                     ? finish(options, console, &matrix, &outputs)
                     : console_finish(console, NULL, &e);
    interrupt_release();
    return status;
}
