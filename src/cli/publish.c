#include "cli/publish.h"

#include "apply/changes.h"
#include "base/markdown.h"
#include "base/path.h"
#include "base/text.h"
#include "check/report.h"
#include "ci/service.h"
#include "cli/show.h"
#include "os/fs.h"
#include "os/proc.h"
#include "os/sys.h"

#include <string.h>

void publish(struct console *console, const struct strings *outputs, const char *markdown)
{
    struct strings log = {0};
    struct err e = {0};
    if (!ci_set_outputs(outputs, &log, &e) || (markdown && !ci_add_summary(markdown, &log, &e)))
        say_warning(&console->events, "%s", e.message);
    console_commands(console, &log);
}

static void add_output(struct strings *outputs, const char *name, const char *value)
{
    list_add(outputs, str_format("%s=%s", name, value ? value : ""));
}

/* Text from a driver is made into one harmless line, since a later step may echo it. */
static void add_device_outputs(struct strings *outputs, const struct check *check)
{
    const struct device *device = check->chosen;
    size_t working = 0;
    LIST_EACH (const struct verdict, verdict, &check->verdicts)
        working += !verdict->failure.kind;
    add_output(outputs, "platform-name", device ? text_inert(device->platform->name) : NULL);
    add_output(outputs, "device-name", device ? text_inert(device->name) : NULL);
    add_output(outputs, "device-count", str_format("%zu", working));
    add_output(outputs, "fp64", device && str_listed(&device->features, "fp64") ? "true" : "false");
}

static const char *device_table(const struct check *check)
{
    static const char *const HEADER[] = {"Device", "Type", "Platform", "Driver", "fp64", "Check"};
    if (!check->verdicts.count)
        return "";
    struct buf table = {0};
    buf_adds(&table, markdown_header(HEADER, COUNT(HEADER)));
    LIST_EACH (const struct verdict, verdict, &check->verdicts) {
        const struct device *device = verdict->device;
        const char *cells[] = {device->name,
                               device->type,
                               device->platform->name,
                               device->driver_version,
                               str_listed(&device->features, "fp64") ? "yes" : "no",
                               verdict->failure.kind ? "FAILED" : "passed"};
        buf_adds(&table, markdown_row(cells, COUNT(cells)));
    }
    buf_adds(&table, "\n");
    return buf_finish(&table);
}

static const char *summary(const char *title, const struct check *check, const struct err *failure)
{
    const char *text = str_format("### ocl-setup: %s\n\n%s", title, device_table(check));
    if (failure)
        text = str_format("%sCause:\n\n%s\n", text, markdown_block(failure->message));
    if (failure && failure->fix)
        text = str_format("%sFix:\n\n%s\n", text, markdown_block(failure->fix));
    return text;
}

void publish_check(struct console *console, const struct check *check, const struct err *failure)
{
    struct strings outputs = {0};
    add_device_outputs(&outputs, check);
    publish(console, &outputs,
            summary(failure ? "the check failed" : "the check passed", check, failure));
}

/* Puts a copy in a folder of its own, so that no other program ends up on PATH with it. */
static bool put_on_path(struct strings *log, struct err *e)
{
    const char *name = str_format("ocl-setup%s", sys_target()->program_suffix);
    const char *found = proc_find("ocl-setup"), *self = sys_self();
    if (!ci_passes_variables() || (found && str_equal(fs_resolve(found), self)))
        return true;
    if (!ci_job_folder())
        return !str_equal(path_name(self), name) || ci_add_to_path(path_parent(self), log, e);
    const char *folder = path_join(ci_job_folder(), "bin"), *copy = path_join(folder, name);
    return (fs_same_content(self, copy) ||
            (fs_make_folders(folder, e) && fs_copy(self, copy, true, e))) &&
           ci_add_to_path(folder, log, e);
}

static const char *vendors_path(const struct install_result *result)
{
    LIST_EACH (const char, variable, &result->outcome.variables)
        if (str_starts(variable, "OCL_ICD_VENDORS="))
            return strchr(variable, '=') + 1;
    return NULL;
}

static struct strings install_outputs(const struct install_result *result)
{
    struct strings outputs = {0};
    struct tree_list all = install_trees(result);
    const struct tree *first = result->runtimes.count ? result->runtimes.items[0] : NULL;
    bool cached = false, downloaded = false;
    if (result->simulator)
        list_add(&all, result->simulator);
    LIST_EACH (const struct tree, tree, &all) {
        cached |= tree->offer.cached;
        downloaded |= tree->source == TREE_OFFERED && !tree->offer.cached;
    }
    add_output(&outputs, "runtime-name", first ? first->runtime->name : "none");
    add_output(&outputs, "runtime-version",
               first ? release_own_version(&first->receipt.release) : NULL);
    if (result->applied.checked)
        add_device_outputs(&outputs, &result->applied.check);
    else
        add_output(&outputs, "platform-name", first ? first->runtime->platform : NULL);
    add_output(&outputs, "opencl-root", sys_native_path(result->kit.root));
    add_output(&outputs, "opencl-include-dir", sys_native_path(result->kit.include));
    add_output(&outputs, "opencl-library", sys_native_path(result->kit.library));
    add_output(&outputs, "icd-vendors-path", vendors_path(result));
    add_output(&outputs, "level-zero-loader", result->outcome.level_zero.name);
    add_output(&outputs, "cmake-args", show_cmake_args(&result->outcome.level_zero));
    const char *headers = NULL;
    LIST_EACH (const struct tree, tree, &result->addons)
        if (str_equal(tree->runtime->name, LEVEL_ZERO))
            headers = tree->runtime->companion;
    LIST_EACH (const struct tree, tree, &result->addons) {
        if (str_equal(tree->runtime->name, headers))
            add_output(&outputs, "level-zero-include-dir",
                       path_parent(receipt_library(&tree->receipt)));
        if (!tree->runtime->cxx_compiler)
            continue;
        add_output(&outputs, "sycl-root", tree->receipt.tree);
        add_output(&outputs, "sycl-cc", path_join(tree->receipt.tree, tree->runtime->c_compiler));
        add_output(&outputs, "sycl-cxx",
                   path_join(tree->receipt.tree, tree->runtime->cxx_compiler));
    }
    add_output(&outputs, "cache-hit", cached && !downloaded ? "true" : "false");
    add_output(&outputs, "ocl-setup-path", sys_native_path(sys_self()));
    return outputs;
}

const char *publish_replay_command(const char *path)
{
    return str_format("ocl-setup reproduce %s -- COMMAND", text_shell_word(path_name(path)));
}

bool publish_report(struct console *console, const cJSON *report, const char *path, struct err *e)
{
    if (!changes_save(path, json_print_for_diffs(report), e))
        return false;
    struct strings outputs = {0};
    add_output(&outputs, "report-path", sys_native_path(fs_resolve(path)));
    publish(console, &outputs,
            str_format("To replay this job, save the file in the output `report-path`, as with "
                       "actions/upload-artifact, and run:\n\n%s\n",
                       markdown_block(publish_replay_command(path))));
    return true;
}

static void report_install(const struct app *app, const struct options *options,
                           struct console *console, const struct install_result *result, bool ok)
{
    struct receipt_list receipts = {0};
    struct err e = {0};
    struct rules rules = options->rules;
    LIST_EACH (const struct tree, tree, &result->runtimes) {
        list_add(&receipts, &tree->receipt);
        if (!tree->layer)
            continue;
        rules = rules_join(rules, &tree->layer->rules);
        rules.sanitize |= tree->layer->sanitizes;
    }
    const struct check_request request = options_check(options);
    const struct checker checker = app_checker(app, &result->applied.state, &request);
    const cJSON *report = report_build(&checker, &result->applied.check, ok, &receipts, &rules,
                                       &result->applied.check_env);
    if (!publish_report(console, report, options->output, &e))
        say_warning(app->events, "no report was saved: %s", e.message);
}

void publish_install(const struct app *app, const struct options *options, struct console *console,
                     const struct install_result *result, const struct err *failure)
{
    struct strings log = {0}, outputs = {0};
    struct tree_list trees = install_trees(result);
    struct err e = {0};
    if (options->dry_run)
        return;
    if (result->simulator)
        list_add(&trees, result->simulator);
    /* Do this after a failure too, so that a later step can run doctor. */
    if (!options->no_export && !put_on_path(&log, &e))
        say_warning(app->events, "cannot put ocl-setup on PATH: %s", e.message);
    console_commands(console, &log);
    const char *text = summary(failure                   ? "the install failed"
                               : result->applied.checked ? "OpenCL is ready"
                                                         : "installed, but not checked",
                               &result->applied.check, failure);
    LIST_EACH (const struct tree, tree, &trees)
        text = str_format("%s- %s %s (%s)\n", text, markdown_text(tree->runtime->title),
                          markdown_text(tree->receipt.release.version),
                          markdown_text(tree->runtime->licence));
    LIST_EACH (const char, choice, &result->outcome.dropped)
        text = str_format("%s- Dropped from an earlier install: %s\n", text, markdown_text(choice));
    if (!failure)
        outputs = install_outputs(result);
    publish(console, &outputs, str_format("%s\n", text));
    if (options->output)
        report_install(app, options, console, result, !failure);
}
