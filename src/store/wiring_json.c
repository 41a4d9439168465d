/* A wiring record as it is stored. */
#include "store/wiring.h"

#include "base/path.h"
#include "like/layer_names.h"
#include "os/fs.h"
#include "os/json_file.h"

#include <string.h>

enum { FORMAT = 1 };

/* An earlier release stored the cache's folder in "cache_variables", a list that we no longer
 * write. */
static const char *kernel_cache_of(const cJSON *item)
{
    struct strings variables = json_texts(json_get(item, "cache_variables"));
    LIST_EACH (const char, variable, &variables)
        if (str_starts(variable, KERNEL_CACHE_VARIABLE "="))
            return strchr(variable, '=') + 1;
    return json_text(item, "kernel_cache");
}

static bool parse_entries(const cJSON *array, struct wired_list *out, struct err *e)
{
    JSON_EACH (item, array) {
        struct wired entry = {
            .runtime = json_text(item, "runtime"),
            .version = json_text(item, "version"),
            .root = json_text(item, "root"),
            .library = json_text(item, "library"),
            .loader = json_text(item, "loader"),
            .system = json_flag(item, "system"),
            .platform = json_text(item, "platform"),
            .search_folders = json_texts(json_get(item, "search_folders")),
            .holders = json_texts(json_get(item, "holders")),
            .variables = json_texts(json_get(item, "variables")),
            .programs = json_text(item, "programs"),
            .brought_by = json_text(item, "brought_by"),
            .kernel_cache = kernel_cache_of(item),
            .layer = json_text(item, "front"),
            .sanitizes = json_flag(item, "sanitize"),
            .simulator = json_text(item, "simulator"),
        };
        if (!entry.runtime || !path_is_plain_name(entry.runtime) || !entry.version || !entry.root ||
            !entry.library)
            return err_set(e, ERR_INTEGRITY, "a driver's entry is incomplete");
        LIST_EACH (const char, variable, &entry.variables)
            if (!strchr(variable, '=') || !str_is_variable_name(str_before(variable, "=")))
                return err_set(e, ERR_INTEGRITY, "a driver's variable is not NAME=value");
        if (cJSON_IsObject(json_get(item, "like")) &&
            !profile_parse(json_get(item, "like"), &entry.like, e))
            return err_set(e, ERR_INTEGRITY, "a driver's GPU profile is damaged: %s", e->message);
        entry.real = fs_kind_followed(entry.library) == FS_FILE ? fs_resolve(entry.library) : NULL;
        list_add(out, MEM_COPY(&entry));
    }
    return true;
}

bool wiring_parse(const char *text, struct wiring *out, struct err *e)
{
    cJSON *json = NULL;
    if (!json_parse_versioned(text, FORMAT, &json, e))
        return false;
    *out = (struct wiring){
        .preferred = json_texts(json_get(json, "preferred")),
        .loader = json_flag(json, "loader"),
        .only = json_flag(json, "only"),
        .earlier = json_text(json, "earlier_vendors"),
        .environments = json_texts(json_get(json, "environments")),
        .merged_roots = json_texts(json_get(json, "merged_roots")),
        .level_zero_loader = json_text(json, "level_zero_loader"),
        .level_zero_name = json_text(json, "level_zero_name"),
        .older_system = json_texts(json_get(json, "older_system")),
        .knows_older_system = json_get(json, "older_system"),
        .folders = json_texts(json_get(json, "created_folders")),
    };
    /* Version 0.1.0 wrote only `chosen`, and took another root's merged folder for the user's. */
    struct strings chosen = str_split(json_text(json, "chosen"), "");
    wiring_prefer(out, &chosen);
    if (out->earlier && str_equal(path_name(out->earlier), MERGED_FOLDER)) {
        str_list_once(&out->merged_roots, path_parent(out->earlier));
        out->earlier = NULL;
    }
    return parse_entries(json_get(json, "drivers"), &out->drivers, e) &&
           parse_entries(json_get(json, "addons"), &out->addons, e);
}

bool wiring_read(const char *path, struct wiring *out, struct err *e)
{
    *out = (struct wiring){0};
    const char *text = NULL;
    struct err unread = {0};
    /* Test for a missing file only after the read fails, since an uninstall may remove it at any
     * moment. */
    if (!json_file_text(path, &text, &unread))
        return fs_kind(path) == FS_MISSING || err_store(e, unread);
    if (wiring_parse(text, out, e))
        return true;
    *out = (struct wiring){0};
    if (wiring_is_torn(path))
        err_fix(e, "repeat the `ocl-setup install` that wrote it, as the same user and with "
                   "--verify; or run `ocl-setup uninstall --all`");
    else if (!e->fix)
        err_fix(e, "delete that file, then run `ocl-setup install` again");
    return err_wrap(e, "cannot use %s", path);
}

bool wiring_is_torn(const char *path)
{
    return json_file_is_torn(path, FORMAT);
}

static void put_entries(cJSON *array, const struct wired_list *entries)
{
    LIST_EACH (const struct wired, entry, entries) {
        cJSON *item = json_append_object(array);
        json_put(item, "runtime", entry->runtime);
        json_put(item, "version", entry->version);
        json_put(item, "root", entry->root);
        json_put(item, "library", entry->library);
        json_put(item, "loader", entry->loader);
        cJSON_AddBoolToObject(item, "system", entry->system);
        json_put(item, "platform", entry->platform);
        json_put_texts(item, "search_folders", &entry->search_folders);
        json_put_texts(item, "holders", &entry->holders);
        json_put_texts(item, "variables", &entry->variables);
        if (entry->programs)
            json_put(item, "programs", entry->programs);
        if (entry->brought_by)
            json_put(item, "brought_by", entry->brought_by);
        if (entry->kernel_cache)
            json_put(item, "kernel_cache", entry->kernel_cache);
        if (entry->layer) {
            json_put(item, "front", entry->layer);
            cJSON_AddItemToObject(item, "like", profile_to_json(entry->like));
        }
        if (entry->sanitizes) {
            cJSON_AddBoolToObject(item, "sanitize", true);
            json_put(item, "simulator", entry->simulator);
        }
    }
}

const char *wiring_text(const struct wiring *wiring)
{
    if (!wiring_entries(wiring).count && !wiring->earlier && !wiring->folders.count)
        return NULL;
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "format", FORMAT);
    cJSON_AddBoolToObject(json, "loader", wiring->loader);
    cJSON_AddBoolToObject(json, "only", wiring->only);
    json_put(json, "earlier_vendors", wiring->earlier);
    json_put_texts(json, "created_folders", &wiring->folders);
    json_put(json, "level_zero_loader", wiring->level_zero_loader);
    json_put(json, "level_zero_name", wiring->level_zero_name);
    json_put_texts(json, "environments", &wiring->environments);
    json_put_texts(json, "merged_roots", &wiring->merged_roots);
    json_put(json, "chosen", wiring->preferred.count ? wiring->preferred.items[0] : NULL);
    json_put_texts(json, "preferred", &wiring->preferred);
    if (wiring->knows_older_system)
        json_put_texts(json, "older_system", &wiring->older_system);
    put_entries(cJSON_AddArrayToObject(json, "drivers"), &wiring->drivers);
    put_entries(cJSON_AddArrayToObject(json, "addons"), &wiring->addons);
    return json_print(json);
}
