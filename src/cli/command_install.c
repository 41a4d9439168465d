#include "app/install.h"
#include "cli/publish.h"
#include "cli/show.h"
#include "cli/table.h"
#include "host/libraries.h"
#include "os/sys.h"

static void add_trees(cJSON *json, const char *key, const struct acquired_list *trees)
{
    cJSON *array = cJSON_AddArrayToObject(json, key);
    LIST_EACH (const struct acquired, acquired, trees) {
        cJSON *item = json_append_object(array);
        show_runtime_json(item, &acquired->receipt);
        json_put(item, "licence", acquired->runtime->licence);
        cJSON_AddBoolToObject(item, "fetched", acquired->fresh);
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

static cJSON *install_json(const struct install *result, bool ok)
{
    cJSON *json = console_json(ok);
    struct check check = result->check;
    if (!check.listing.loader)
        check.listing.loader = sys_native_path(result->loader);
    describe_check(json, &check);
    cJSON_AddBoolToObject(json, "checked", result->checked);
    json_put(json, "scope", result->store.root ? result->system ? "system" : "job" : NULL);
    json_put(json, "root", sys_native_path(result->store.root));
    add_trees(json, "runtimes", &result->runtimes);
    add_trees(json, "addons", &result->addons);
    cJSON_AddItemToObject(json, "build_kit", kit_json(&result->kit));
    show_changes_json(json, "wired", &result->wired.changes);
    show_changes_json(json, "adapted", &result->repairs);
    show_variables_json(json, &result->wired.variables);
    cJSON_AddBoolToObject(json, "needs_env", result->needs_env);
    cJSON_AddBoolToObject(json, "loader_supplied", result->loader_supplied);
    cJSON *names = cJSON_AddObjectToObject(json, "loader_names");
    json_put(names, "opencl", sys_target()->loader);
    json_put(names, "level_zero", result->level_zero.name);
    json_put(names, "level_zero_rule", result->level_zero.rule);
    json_put(names, "level_zero_path", sys_native_path(result->level_zero.loader));
    json_put(json, "cmake_args", show_cmake_args(&result->level_zero));
    return json;
}

static void show_runtime(const struct acquired *acquired, bool dry_run)
{
    const struct receipt *receipt = &acquired->receipt;
    const struct release *release = &receipt->release;
    console_field(release->addon ? "Add-on" : "Runtime", "%s %s (%s%s%s)", acquired->runtime->title,
                  release->version, origin_name(release->origin),
                  release->untested && !release->addon ? ", untested" : "",
                  acquired->fresh || release->found ? "" : ", already installed");
    console_field("", "%s", sys_native_path(release->found ? release->found : receipt->tree));
    if (release->found)
        return;
    const char *usual = receipt_usual_tree(receipt->root, release_id(release));
    const char *problem = choose_path_problem(acquired->runtime, release, usual);
    if (receipt->diverted && problem)
        console_field("", "outside the root, since it cannot run in %s", problem);
    LIST_EACH (const struct download, download, &acquired->downloads)
        if (dry_run)
            console_field("Fetch", "%s",
                          download->location ? download->location : download->package->file);
    console_field("Licence", "%s", acquired->runtime->licence);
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
                         const struct install *result)
{
    if (options->dry_run)
        console_line(STYLE_BOLD, "Dry run: nothing was changed. The plan:", "");
    else if (result->checked && result->check.chosen)
        console_line(STYLE_GOOD, "OpenCL is ready: the compute check passed.", "");
    else if (!result->runtimes.count)
        console_line(STYLE_GOOD, "Installed, with no runtime.", "");
    else
        console_line(STYLE_WARNING, "Installed, but not checked.", "");
    show_devices(console, &result->check);
    struct acquired_list trees = install_trees(result);
    LIST_EACH (const struct acquired, acquired, &trees)
        show_runtime(acquired, options->dry_run);
    if (result->loader)
        console_field("Loader", "%s%s",
                      result->check.listing.loader ? show_loader(&result->check.listing)
                                                   : sys_native_path(result->loader),
                      result->loader_supplied ? ", supplied since this machine has none" : "");
    show_stacks(&result->check);
    show_level_zero_name(&result->level_zero);
    console_field("Scope", "%s", result->system ? "system" : "job");
    show_changes(&result->wired.changes, "Wired", "Unwired");
    show_repairs(options, &result->repairs);
    LIST_EACH (const char, variable, &result->wired.variables)
        console_field("Variable", "%s", variable);
    if (options->only && sys_target()->registration == REGISTER_ICD_FILES)
        console_field("Only", "other drivers are hidden from programs that get these variables");
    if (options->dry_run)
        return;
    if (result->exported_to)
        console_field("Next", "run your program; later steps on %s get the variables",
                      result->exported_to);
    else if (result->needs_env)
        console_field("Next", "give this shell the variables, then run your program:");
    else if (result->environment.python)
        console_field("Next", "run %s; it needs nothing activated",
                      sys_native_path(result->environment.python->command));
    else if (result->system && sys_target()->registration == REGISTER_REGISTRY)
        console_field("Next", "run your program");
    else if (!result->system)
        console_field("Next", "run your program; this shell has the variables already");
    else
        console_field("Next", "run your program. In a conda environment, first: %s",
                      host_eval_command(result->store.root));
}

int command_install(struct app *app, struct console *console)
{
    struct install result;
    struct err e = {0};
    bool ok = app_install(app, &result, &e);
    console_commands(console, &result.ci_commands);
    publish_install(app, console, &result, ok ? NULL : &e);
    if (ok && !console->json && (!console->quiet || app->options->dry_run))
        show_summary(app->options, console, &result);
    if (ok && !console->json && result.needs_env && !app->options->dry_run)
        console_line(STYLE_PLAIN, "", host_eval_command(result.store.root));
    return console_finish(console, install_json(&result, ok), ok ? NULL : &e);
}

int command_wire(struct app *app, struct console *console)
{
    struct options options = *app->options;
    struct app wiring = *app;
    options.no_download = true;
    wiring.options = &options;
    if (options.python || options.prefix)
        return command_install(&wiring, console);
    return console_finish(console, NULL,
                          &(struct err){ERR_USAGE, "wire needs --python EXE or --prefix DIR",
                                        "see `ocl-setup wire --help`"});
}
