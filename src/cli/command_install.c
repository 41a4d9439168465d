#include "app/install.h"
#include "base/path.h"
#include "catalog/parts.h"
#include "cli/publish.h"
#include "cli/show.h"
#include "cli/show_steps.h"
#include "cli/table.h"
#include "host/libraries.h"
#include "os/sys.h"
#include "resolve/location.h"

static void add_trees(cJSON *json, const char *key, const struct tree_list *trees)
{
    cJSON *array = cJSON_AddArrayToObject(json, key);
    LIST_EACH (const struct tree, tree, trees) {
        cJSON *item = json_append_object(array);
        show_runtime_json(item, &tree->receipt);
        json_put(item, "licence", tree->runtime->licence);
        if (tree->layer && tree->layer->profile)
            json_put(item, "like", profile_name(tree->layer->profile));
        if (tree->layer && tree->layer->sanitizes)
            cJSON_AddBoolToObject(item, "sanitize", true);
        if (tree->runtime->cxx_compiler) {
            json_put(item, "cc", path_join(tree->receipt.tree, tree->runtime->c_compiler));
            json_put(item, "cxx", path_join(tree->receipt.tree, tree->runtime->cxx_compiler));
        }
        cJSON_AddBoolToObject(item, "fetched", tree->source == TREE_OFFERED);
    }
}

static cJSON *kit_json(const struct kit *kit)
{
    if (!kit->root)
        return cJSON_CreateNull();
    cJSON *json = cJSON_CreateObject();
    json_put(json, "root", sys_native_path(kit->root));
    json_put(json, "include_dir", sys_native_path(kit->include));
    json_put(json, "library", sys_native_path(kit->library));
    return json;
}

/* The changes that were made to a Python or conda environment. */
static struct change_list adapted(const struct install_result *result)
{
    struct change_list changes = {0};
    LIST_EACH (const struct step, step, &result->applied.steps) {
        LIST_EACH (const struct repair, repair, &step->repairs) {
            bool link = repair->kind == REPAIR_LINK;
            change_add(&changes, link ? CHANGE_LINK : CHANGE_WRITE, repair->path,
                       link ? repair->value : NULL);
        }
    }
    return changes;
}

static cJSON *install_json(const struct install_result *result, bool ok)
{
    cJSON *json = console_json(ok);
    struct check check = result->applied.check;
    if (!check.listing.loader)
        check.listing.loader = sys_native_path(result->outcome.loader);
    describe_check(json, &check);
    cJSON_AddBoolToObject(json, "checked", result->applied.checked);
    json_put(json, "scope",
             result->place.store.root ? result->place.system ? "system" : "job" : NULL);
    json_put(json, "root", sys_native_path(result->place.store.root));
    add_trees(json, "runtimes", &result->runtimes);
    add_trees(json, "addons", &result->addons);
    if (result->simulator)
        show_runtime_json(cJSON_AddObjectToObject(json, "simulator"), &result->simulator->receipt);
    cJSON_AddItemToObject(json, "build_kit", kit_json(&result->kit));
    struct change_list wired = steps_changes(&result->applied.steps, STEP_WIRE),
                       repairs = adapted(result);
    show_changes_json(json, "wired", &wired);
    show_changes_json(json, "adapted", &repairs);
    show_variables_json(json, &result->outcome.variables);
    json_put_texts(json, "dropped", &result->outcome.dropped);
    cJSON_AddBoolToObject(json, "needs_env", result->outcome.needs_env);
    cJSON_AddBoolToObject(json, "loader_supplied", result->outcome.loader_supplied);
    cJSON *names = cJSON_AddObjectToObject(json, "loader_names");
    json_put(names, "opencl", sys_target()->loader);
    json_put(names, "level_zero", result->outcome.level_zero.name);
    json_put(names, "level_zero_rule", result->outcome.level_zero.rule);
    json_put(names, "level_zero_path", sys_native_path(result->outcome.level_zero.loader));
    json_put(json, "cmake_args", show_cmake_args(&result->outcome.level_zero));
    return json;
}

static const char *sanitizing(const struct tree *tree)
{
    if (tree->simulator)
        return str_format("guards on every launch, and replays on %s",
                          tree->simulator->runtime->title);
    return tree->runtime->simulator.log_variable
               ? "every launch runs on this simulator"
               : "guards alone, since this system has no simulator";
}

static void show_runtime(const char *label, const struct tree *tree, bool dry_run)
{
    const struct receipt *receipt = &tree->receipt;
    const struct release *release = &receipt->release;
    console_field(label, "%s %s (%s%s%s)", tree->runtime->title, release->version,
                  origin_name(release->origin),
                  release->untested && !release->addon ? ", untested" : "",
                  tree->source == TREE_OFFERED || release->found ? "" : ", already installed");
    console_field("", "%s", sys_native_path(release->found ? release->found : receipt->tree));
    if (tree->layer && tree->layer->profile)
        console_field("Like", "%s", profile_name(tree->layer->profile));
    if (tree->layer && tree->layer->sanitizes)
        console_field("Sanitize", "%s", sanitizing(tree));
    if (release->found)
        return;
    const char *usual = receipt_usual_tree(receipt->root, release_id(release));
    const char *problem = location_problem(tree->runtime, release, usual);
    if (receipt->diverted && problem)
        console_field("", "outside the root, since it cannot run in %s", problem);
    const struct strings parts = parts_of(release);
    if (parts.count)
        console_field("", "with %s", str_join(&parts, ", "));
    LIST_EACH (const struct download, download, &tree->offer.downloads)
        if (dry_run)
            console_field("Fetch", "%s",
                          download->location ? download->location : download->package->file);
    console_field("Licence", "%s", tree->runtime->licence);
    console_field("", "%s", show_licence_path(receipt));
}

static void show_level_zero_name(const struct level_zero *names)
{
    if (!names->loader && !names->adapter && str_equal(names->rule, "default"))
        return;
    console_field("L0 name", "%s, %s", names->name,
                  str_equal(names->rule, "option") ? "as --level-zero-loader says"
                  : str_equal(names->rule, "adapter")
                      ? str_format("which %s imports", sys_native_path(names->adapter))
                  : names->adapter ? "the default, since the adapter links the loader statically"
                                   : "the default, since there is no adapter to ask");
    console_field("", "for dpctl's build: %s", show_cmake_args(names));
}

static void show_repairs(const struct options *options, const struct change_list *repairs)
{
    struct change_list shown = {0};
    LIST_EACH (const struct change, change, repairs)
        if (change->kind != CHANGE_LINK || options->verbose || options->dry_run)
            list_add(&shown, change);
    show_changes(&shown, "Wrote", "Removed");
    if (shown.count < repairs->count)
        console_field("Linked", "%zu copies of libraries to their originals",
                      repairs->count - shown.count);
}

static void show_summary(const struct options *options, const struct console *console,
                         const struct install_result *result)
{
    if (options->dry_run)
        console_line(STYLE_BOLD, "Dry run: nothing was changed. The plan:", "");
    else if (result->applied.checked && result->applied.check.chosen)
        console_line(STYLE_GOOD, "OpenCL is ready: the compute check passed.", "");
    else if (!result->runtimes.count)
        console_line(STYLE_GOOD, "Installed, with no runtime.", "");
    else
        console_line(STYLE_WARNING, "Installed, but not checked.", "");
    if (options->dry_run)
        show_steps(&result->applied.steps);
    show_devices(console, &result->applied.check);
    struct tree_list trees = install_trees(result);
    LIST_EACH (const struct tree, tree, &trees)
        show_runtime(tree->receipt.release.addon ? "Add-on" : "Runtime", tree, options->dry_run);
    if (result->simulator)
        show_runtime("Simulator", result->simulator, options->dry_run);
    if (result->outcome.loader)
        console_field(
            "Loader", "%s%s",
            result->applied.check.listing.loader ? show_loader(&result->applied.check.listing)
                                                 : sys_native_path(result->outcome.loader),
            result->outcome.loader_supplied ? ", supplied since this machine has none" : "");
    show_stacks(&result->applied.check);
    show_level_zero_name(&result->outcome.level_zero);
    console_field("Scope", "%s", result->place.system ? "system" : "job");
    struct change_list wired = steps_changes(&result->applied.steps, STEP_WIRE),
                       repairs = adapted(result);
    show_changes(&wired, "Wired", "Unwired");
    show_repairs(options, &repairs);
    /* The last line says if the user must do anything about them. */
    LIST_EACH (const char, variable, &result->outcome.variables)
        if (options->verbose || options->dry_run)
            console_field("Variable", "%s", variable);
    if (options->only && sys_target()->registration == REGISTER_ICD_FILES)
        console_field("Only", "other drivers are hidden from programs that get the variables");
    LIST_EACH (const char, choice, &result->outcome.dropped)
        console_field("Dropped", "%s, from an earlier install; repeat it to keep it", choice);
    if (options->dry_run)
        return;
    if (result->outcome.exported_to)
        console_field("Next", "run your program; later steps on %s get the variables",
                      result->outcome.exported_to);
    else if (result->outcome.needs_env)
        console_field("Next", "give this shell the variables, then run your program:");
    else if (result->python)
        console_field("Next", "run %s; it needs nothing activated",
                      sys_native_path(result->python->command));
    else if (result->place.system && sys_target()->registration == REGISTER_REGISTRY)
        console_field("Next", "run your program");
    else if (!result->place.system)
        console_field("Next", "run your program; this shell has the variables already");
    else
        console_field("Next", "run your program. In a conda environment, first: %s",
                      host_eval_command(result->outcome.env_root));
}

static int finish(const struct app *app, const struct options *options, struct console *console,
                  const struct install_result *result, const struct err *failure)
{
    console_commands(console, &result->applied.ci_commands);
    publish_install(app, options, console, result, failure);
    if (!failure && !console->json && (!console->quiet || options->dry_run))
        show_summary(options, console, result);
    if (!failure && !console->json && result->outcome.needs_env && !options->dry_run)
        console_line(STYLE_PLAIN, "", host_eval_command(result->outcome.env_root));
    return console_finish(console, install_json(result, !failure), failure);
}

static struct wire_request wire_request_of(const struct options *options)
{
    return (struct wire_request){options->requests,      options->scope,   options->prefix,
                                 options_check(options), options->only,    options->no_check,
                                 options->no_export,     options->dry_run, options->like,
                                 options->kernel_cache,  options->rules};
}

int command_install(struct app *app, const struct options *options, struct console *console)
{
    const struct install_request request = {wire_request_of(options), options_sources(options),
                                            options->build_kit, options->verify, options->lock};
    struct install_result result;
    struct err e = {0};
    bool ok = app_install(app, &request, &result, &e);
    return finish(app, options, console, &result, ok ? NULL : &e);
}

int command_wire(struct app *app, const struct options *options, struct console *console)
{
    const struct wire_request request = wire_request_of(options);
    struct install_result result;
    struct err e = {ERR_USAGE, "wire needs --python EXE or --prefix DIR",
                    "see `ocl-setup wire --help`"};
    if (!options->python && !options->prefix)
        return console_finish(console, NULL, &e);
    bool ok = app_wire(app, &request, &result, &e);
    return finish(app, options, console, &result, ok ? NULL : &e);
}
