#include "store/wiring.h"

#include "base/path.h"
#include "catalog/catalog.h"

const char *wiring_path(const char *root)
{
    return path_join(root, "wiring.json");
}

const char *wiring_vendors(const char *root)
{
    return path_join(root, MERGED_FOLDER);
}

struct wired_list wiring_entries(const struct wiring *wiring)
{
    struct wired_list entries = {0};
    list_extend(&entries, &wiring->drivers);
    list_extend(&entries, &wiring->addons);
    return entries;
}

static const struct wired *find_in(const struct wired_list *entries, const char *runtime)
{
    LIST_EACH (const struct wired, entry, entries)
        if (str_equal(entry->runtime, runtime))
            return entry;
    return NULL;
}

const struct wired *wiring_find(const struct wiring *wiring, const char *runtime)
{
    const struct wired *driver = find_in(&wiring->drivers, runtime);
    return driver ? driver : find_in(&wiring->addons, runtime);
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

const struct wired *wiring_level_zero(const struct wiring *wiring)
{
    const struct wired *device = wiring_find(wiring, LEVEL_ZERO_DEVICE);
    return device ? device : wiring_find(wiring, LEVEL_ZERO);
}

void wiring_drop(struct wiring *wiring, const char *runtime)
{
    struct strings preferred = {0};
    LIST_EACH (const char, name, &wiring->preferred)
        if (!str_equal(name, runtime))
            list_add(&preferred, name);
    wiring->preferred = preferred;
    replace(&wiring->drivers, runtime, NULL);
    replace(&wiring->addons, runtime, NULL);
    if (wiring_level_zero(wiring) && wiring->level_zero_name)
        wiring->level_zero_loader = wiring_level_zero(wiring)->library;
    else if (str_equal(runtime, LEVEL_ZERO) || str_equal(runtime, LEVEL_ZERO_DEVICE) ||
             !wiring_entries(wiring).count)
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

void wiring_prefer(struct wiring *wiring, const struct strings *runtimes)
{
    wiring->preferred = str_union(runtimes, &wiring->preferred);
}

const struct wired *wiring_main(const struct wiring *wiring)
{
    LIST_EACH (const char, name, &wiring->preferred)
        if (find_in(&wiring->drivers, name))
            return find_in(&wiring->drivers, name);
    return wiring->drivers.count ? wiring->drivers.items[wiring->drivers.count - 1] : NULL;
}

const struct wired *wiring_supplier(const struct wiring *wiring)
{
    LIST_EACH (const struct wired, driver, &wiring->drivers)
        if (wiring->loader && driver->loader)
            return driver;
    return NULL;
}

struct strings wired_libraries(const struct wired_list *entries)
{
    struct strings libraries = {0};
    LIST_EACH (const struct wired, entry, entries)
        list_add(&libraries, wired_exposed(entry));
    return libraries;
}

const char *wired_id(const struct wired *entry)
{
    return str_format("%s-%s", entry->runtime, entry->version);
}

const char *wired_tree(const struct wired *entry)
{
    const char *id = wired_id(entry), *usual = receipt_usual_tree(entry->root, id);
    for (const char *path = entry->library;
         !path_within(path, usual) && !str_equal(path, path_parent(path)); path = path_parent(path))
        if (receipt_may_divert_to(id, path))
            return path;
    return usual;
}
