#include "app/list.h"
#include "base/text.h"
#include "cli/show.h"
#include "cli/table.h"
#include "like/named.h"
#include "os/sys.h"

static void row(const struct console *console, enum style style, const char *const cells[5])
{
    const char *text =
        str_format("%-9s %-11s %-8s %-10s %s", cells[0], cells[1], cells[2], cells[3], cells[4]);
    if (!console->json)
        console_line(style, style ? text : "", style ? "" : text);
}

static void list_release(const struct console *console, const struct runtime *runtime,
                         const struct release *release, cJSON *json)
{
    const char *bad = catalog_known_bad(runtime, release->version);
    struct strings files = {0};
    uint64_t size = 0;
    LIST_EACH (const struct package, package, &release->packages) {
        size += package->size;
        list_add(&files, package->file);
    }
    json_put(json, "name", runtime->name);
    json_put(json, "version", release->version);
    json_put(json, "origin", origin_name(release->origin));
    json_put(json, "target", release->target);
    json_put(json, "licence", runtime->licence);
    json_put(json, "known_bad", bad);
    cJSON_AddBoolToObject(json, "untested", release->untested);
    cJSON_AddNumberToObject(json, "download_size", (double)size);
    json_put_texts(json, "files", &files);
    show_parts_json(json, release);
    row(console, STYLE_PLAIN,
        (const char *[]){runtime->name, release->version, origin_name(release->origin),
                         size ? text_size(size) : "varies",
                         bad ? str_format("known to be bad: %s", bad) : runtime->licence});
}

static void list_available(const struct target *target, const struct console *console,
                           const struct runtime_list *runtimes, cJSON *array)
{
    LIST_EACH (const struct runtime, runtime, runtimes) {
        LIST_EACH (const struct release, release, &runtime->releases)
            if (str_equal(release->target, target->name))
                list_release(console, runtime, release, json_append_object(array));
        /* A recipe that names a version is listed too. Its packages are pinned later, from an
         * index. */
        LIST_EACH (const struct recipe, recipe, &runtime->recipes) {
            struct release unpinned = {runtime->name, recipe->lookup.version, target->name,
                                       recipe->lookup.origin, .untested = true};
            if (unpinned.version && str_glob_any(&recipe->targets, target->name))
                list_release(console, runtime, &unpinned, json_append_object(array));
        }
    }
}

static void list_profiles(const struct console *console, cJSON *array)
{
    struct builtin_profile_list builtins = named_builtins();
    if (!console->json) {
        console_line(STYLE_PLAIN, "", "");
        console_line(STYLE_BOLD, str_format("%-12s %-22s %s", "--like", "GPU", "VALUES"), "");
    }
    LIST_EACH (const struct builtin_profile, builtin, &builtins) {
        cJSON *item = json_append_object(array);
        json_put(item, "name", builtin->name);
        json_put(item, "origin", builtin->origin);
        cJSON_AddItemToObject(item, "properties", profile_to_json(builtin->profile));
        if (!console->json)
            console_line(STYLE_PLAIN, "",
                         str_format("%-12s %-22s %s", builtin->name, profile_name(builtin->profile),
                                    builtin->origin));
    }
}

int command_list(struct app *app, const struct options *options, struct console *console)
{
    cJSON *json = console_json(true), *array = cJSON_AddArrayToObject(json, "runtimes");
    cJSON *addons = cJSON_AddArrayToObject(json, "addons");
    struct listed_tree_list installed = {0};
    struct err e = {0};
    if (options->available) {
        row(console, STYLE_BOLD,
            (const char *[]){"RUNTIME", "VERSION", "ORIGIN", "DOWNLOAD", "LICENCE"});
        list_available(options_target(options), console, &app->catalog.runtimes, array);
        list_available(options_target(options), console, &app->catalog.addons, addons);
        list_profiles(console, cJSON_AddArrayToObject(json, "profiles"));
        return console_finish(console, json, NULL);
    }
    if (!app_list(app, &installed, &e))
        return console_finish(console, NULL, &e);
    if (installed.count)
        row(console, STYLE_BOLD, (const char *[]){"RUNTIME", "VERSION", "ORIGIN", "WIRED", "PATH"});
    else
        say_step(app->events,
                 "Nothing is installed. `ocl-setup list --available` shows what can be.");
    LIST_EACH (const struct listed_tree, item, &installed) {
        const struct release *release = &item->receipt->release;
        cJSON *entry = json_append_object(release->addon ? addons : array);
        show_runtime_json(entry, item->receipt);
        json_put(entry, "scope", item->scope);
        row(console, STYLE_PLAIN,
            (const char *[]){release->runtime, release->version, origin_name(release->origin),
                             item->scope ? item->scope : "no",
                             sys_native_path(item->receipt->tree)});
    }
    return console_finish(console, json, NULL);
}
