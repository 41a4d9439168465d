#include "wire/wiring.h"

#include "base/json.h"
#include "base/path.h"
#include "os/fs.h"

enum { FORMAT = 1 };

const struct wired *wired_from(const struct receipt *receipt, bool system)
{
    struct wired *driver = MEM_NEW(struct wired);
    *driver = (struct wired){receipt->release.runtime, receipt->release.version, receipt->root,
                             receipt_library(receipt), receipt_loader(receipt),  system};
    return driver;
}

const char *wiring_path(const char *root)
{
    return path_join(root, "wiring.json");
}

const char *wiring_vendors(const char *root)
{
    return path_join(root, "merged-vendors");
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
    JSON_EACH (item, json_get(json, "drivers")) {
        struct wired *driver = MEM_NEW(struct wired);
        *driver = (struct wired){json_text(item, "runtime"), json_text(item, "version"),
                                 json_text(item, "root"),    json_text(item, "library"),
                                 json_text(item, "loader"),  json_flag(item, "system")};
        if (!driver->runtime || !path_is_plain_name(driver->runtime) || !driver->version ||
            !driver->root || !driver->library)
            return err_set(e, ERR_INTEGRITY, "a driver's entry is incomplete");
        list_add(&out->drivers, driver);
    }
    return true;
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

const char *wiring_text(const struct wiring *wiring)
{
    if (!wiring->drivers.count && !wiring->earlier && !wiring->folders.count)
        return NULL;
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "format", FORMAT);
    cJSON_AddBoolToObject(json, "loader", wiring->loader);
    cJSON_AddBoolToObject(json, "only", wiring->only);
    json_put(json, "earlier_vendors", wiring->earlier);
    json_put_texts(json, "created_folders", &wiring->folders);
    cJSON *drivers = cJSON_AddArrayToObject(json, "drivers");
    LIST_EACH (const struct wired, driver, &wiring->drivers) {
        cJSON *item = json_append_object(drivers);
        json_put(item, "runtime", driver->runtime);
        json_put(item, "version", driver->version);
        json_put(item, "root", driver->root);
        json_put(item, "library", driver->library);
        json_put(item, "loader", driver->loader);
        cJSON_AddBoolToObject(item, "system", driver->system);
    }
    return json_print(json);
}

const struct wired *wiring_driver(const struct wiring *wiring, const char *runtime)
{
    LIST_EACH (const struct wired, driver, &wiring->drivers)
        if (str_equal(driver->runtime, runtime))
            return driver;
    return NULL;
}

static void replace(struct wiring *wiring, const char *runtime, const struct wired *with)
{
    struct list drivers = {0};
    LIST_EACH (const struct wired, driver, &wiring->drivers)
        if (with || !str_equal(driver->runtime, runtime))
            list_add(&drivers, str_equal(driver->runtime, runtime) ? with : driver);
    if (with && !wiring_driver(wiring, runtime))
        list_add(&drivers, with);
    wiring->drivers = drivers;
}

void wiring_drop(struct wiring *wiring, const char *runtime)
{
    replace(wiring, runtime, NULL);
}

void wiring_put(struct wiring *wiring, const struct wired *driver)
{
    replace(wiring, driver->runtime, driver);
}

const struct wired *wiring_supplier(const struct wiring *wiring)
{
    LIST_EACH (const struct wired, driver, &wiring->drivers)
        if (wiring->loader && driver->loader)
            return driver;
    return NULL;
}
