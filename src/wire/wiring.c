#include "wire/wiring.h"

#include "base/json.h"
#include "base/path.h"
#include "os/fs.h"

enum { FORMAT = 1 };

struct wired *wired_from(const struct receipt *receipt, bool system)
{
    struct wired *driver = MEM_NEW(struct wired);
    *driver = (struct wired){receipt->release.runtime,
                             receipt->release.version,
                             receipt->root,
                             receipt_library(receipt),
                             receipt_loader(receipt),
                             system,
                             .search_folders = receipt->release.search_folders};
    return driver;
}

const char *wired_tree(const struct wired *addon)
{
    return receipt_usual_tree(addon->root, str_format("%s-%s", addon->runtime, addon->version));
}

const char *wiring_path(const char *root)
{
    return path_join(root, "wiring.json");
}

const char *wiring_vendors(const char *root)
{
    return path_join(root, "merged-vendors");
}

static bool parse_entries(const cJSON *array, struct wired_list *out, struct err *e)
{
    JSON_EACH (item, array) {
        struct wired *driver = MEM_NEW(struct wired);
        *driver = (struct wired){json_text(item, "runtime"),
                                 json_text(item, "version"),
                                 json_text(item, "root"),
                                 json_text(item, "library"),
                                 json_text(item, "loader"),
                                 json_flag(item, "system"),
                                 json_text(item, "platform"),
                                 json_texts(json_get(item, "search_folders")),
                                 json_texts(json_get(item, "holders"))};
        if (!driver->runtime || !path_is_plain_name(driver->runtime) || !driver->version ||
            !driver->root || !driver->library)
            return err_set(e, ERR_INTEGRITY, "a driver's entry is incomplete");
        list_add(out, driver);
    }
    return true;
}

static bool parse(const char *text, struct wiring *out, struct err *e)
{
    cJSON *json = NULL;
    if (!json_parse_versioned(text, FORMAT, &json, e))
        return false;
    out->loader = json_flag(json, "loader");
    out->only = json_flag(json, "only");
    out->earlier = json_text(json, "earlier_vendors");
    out->folders = json_texts(json_get(json, "created_folders"));
    out->level_zero_loader = json_text(json, "level_zero_loader");
    out->level_zero_name = json_text(json, "level_zero_name");
    out->environments = json_texts(json_get(json, "environments"));
    out->chosen = json_text(json, "chosen");
    return parse_entries(json_get(json, "drivers"), &out->drivers, e) &&
           parse_entries(json_get(json, "addons"), &out->addons, e);
}

bool wiring_read(const char *path, struct wiring *out, struct err *e)
{
    *out = (struct wiring){0};
    if (fs_kind(path) == FS_MISSING)
        return true;
    struct buf text = {0};
    bool read = fs_read(path, &text, e);
    const char *content = buf_finish(&text);
    if (!read || parse(content, out, e))
        return read;
    if (!e->fix)
        err_fix(e, "delete that file, then run `ocl-setup install` again");
    return err_wrap(e, "cannot use %s", path);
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
    json_put(json, "chosen", wiring->chosen);
    put_entries(cJSON_AddArrayToObject(json, "drivers"), &wiring->drivers);
    put_entries(cJSON_AddArrayToObject(json, "addons"), &wiring->addons);
    return json_print(json);
}

struct wired_list wiring_entries(const struct wiring *wiring)
{
    struct wired_list entries = {0};
    list_extend(&entries, &wiring->drivers);
    list_extend(&entries, &wiring->addons);
    return entries;
}

const struct wired *wiring_driver(const struct wiring *wiring, const char *runtime)
{
    struct wired_list entries = wiring_entries(wiring);
    LIST_EACH (const struct wired, entry, &entries)
        if (str_equal(entry->runtime, runtime))
            return entry;
    return NULL;
}

static void replace(struct wired_list *entries, const char *runtime, const struct wired *with)
{
    struct wired_list result = {0};
    LIST_EACH (const struct wired, entry, entries) {
        if (!str_equal(entry->runtime, runtime)) {
            list_add(&result, entry);
        } else if (with) {
            list_add(&result, with);
            with = NULL;
        }
    }
    if (with)
        list_add(&result, with);
    *entries = result;
}

void wiring_drop(struct wiring *wiring, const char *runtime)
{
    replace(&wiring->drivers, runtime, NULL);
    replace(&wiring->addons, runtime, NULL);
    if (str_equal(runtime, "level-zero") || !wiring_entries(wiring).count)
        wiring->level_zero_loader = wiring->level_zero_name = NULL;
}

void wiring_put(struct wiring *wiring, const struct wired *driver)
{
    replace(&wiring->drivers, driver->runtime, driver);
}

void wiring_put_addon(struct wiring *wiring, const struct wired *addon)
{
    replace(&wiring->addons, addon->runtime, addon);
}

const struct wired *wiring_chosen(const struct wiring *wiring)
{
    const struct wired *chosen = wiring_driver(wiring, wiring->chosen);
    size_t count = wiring->drivers.count;
    return chosen || !count ? chosen : wiring->drivers.items[count - 1];
}

const struct wired *wiring_supplier(const struct wiring *wiring)
{
    LIST_EACH (const struct wired, driver, &wiring->drivers)
        if (wiring->loader && driver->loader)
            return driver;
    return NULL;
}
