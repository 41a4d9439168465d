#include "app/report.h"
#include "cli/table.h"
#include "host/python.h"
#include "report/difference.h"
#include "report/stored.h"

static void show(const struct difference_list *differences, const char *const names[2])
{
    console_field("A", "%s", names[0]);
    console_field("B", "%s", names[1]);
    const struct difference *last = NULL;
    LIST_EACH (const struct difference, difference, differences) {
        if (!last || last->likely != difference->likely)
            console_line(STYLE_BOLD, difference->likely ? "Likely causes" : "Other differences",
                         "");
        console_line(STYLE_PLAIN, "",
                     str_format("  %s: %s in A, %s in B", difference->what,
                                difference->a ? difference->a : "none",
                                difference->b ? difference->b : "none"));
        last = difference;
    }
    if (!last)
        console_line(STYLE_GOOD, "No differences.", "");
}

int command_diff(struct app *app, const struct options *options, struct console *console)
{
    const struct strings *files = &options->files;
    const char *const names[2] = {files->items[0],
                                  files->count > 1 ? files->items[1] : "this machine"};
    const cJSON *a = NULL, *b = NULL;
    cJSON *here = NULL;
    struct check_request request = options_check(options);
    struct err e = {0};
    if (!stored_read(names[0], "report", &a, &e))
        return console_finish(console, NULL, &e);
    /* Compare like with like. If the report looked through Python, so must we, since pyopencl has
     * its own loader. */
    if (!request.python && !request.program && str_equal(report_view(a), "python"))
        request.python = python_on_path();
    if (!(files->count > 1 ? stored_read(names[1], "report", &b, &e)
                           : app_report(app, &request, &here, &e)))
        return console_finish(console, NULL, &e);
    struct difference_list differences = report_differences(&app->catalog, a, b ? b : here);
    cJSON *json = console_json(true), *array = cJSON_AddArrayToObject(json, "differences");
    LIST_EACH (const struct difference, difference, &differences) {
        cJSON *item = json_append_object(array);
        json_put(item, "what", difference->what);
        json_put(item, "a", difference->a);
        json_put(item, "b", difference->b);
        cJSON_AddBoolToObject(item, "likely", difference->likely);
    }
    if (!console->json)
        show(&differences, names);
    return console_finish(console, json, NULL);
}
