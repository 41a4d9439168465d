#include "store/repairs.h"

#include "base/path.h"
#include "catalog/settings.h"
#include "host/drivers.h"
#include "os/fs.h"
#include "os/json_file.h"

#include <stdlib.h>
#include <string.h>

enum { FORMAT = 1 };

const char *repairs_path(const char *root)
{
    return path_join(root, "repairs.json");
}

bool repairs_are_lost(const char *root)
{
    return json_file_is_torn(repairs_path(root), FORMAT);
}

bool repairs_read(const char *root, struct repair_record_list *out, struct err *e)
{
    const char *path = repairs_path(root);
    cJSON *json = NULL;
    struct err unread = {0};
    *out = (struct repair_record_list){0};
    if (fs_kind(path) == FS_MISSING)
        return true;
    if (!json_file_read(path, FORMAT, &json, &unread))
        return repairs_are_lost(root) || err_store(e, unread);
    JSON_EACH (item, json_get(json, "repairs")) {
        struct repair_record record = {json_text(item, "kind"), json_text(item, "path"),
                                       json_text(item, "value"), json_text(item, "before")};
        if (!record.kind || !record.path || !record.value)
            return err_set(e, ERR_INTEGRITY, "%s has an incomplete entry", path);
        list_add(out, MEM_COPY(&record));
    }
    return true;
}

const char *repairs_text(const struct repair_record_list *records)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "format", FORMAT);
    cJSON *array = cJSON_AddArrayToObject(json, "repairs");
    LIST_EACH (const struct repair_record, record, records) {
        cJSON *item = json_append_object(array);
        json_put(item, "kind", record->kind);
        json_put(item, "path", record->path);
        json_put(item, "before", record->before);
        json_put(item, "value", record->value);
    }
    return json_print(json);
}

struct strings repairs_variables(const struct catalog *catalog,
                                 const struct repair_record_list *records)
{
    struct strings variables = {0};
    LIST_EACH (const struct repair_record, record, records)
        if (str_equal(record->kind, "variable") &&
            (settings_is_harmless(catalog, record->path, record->value) ||
             (settings_is_cache_folder(catalog, record->path) && !fs_unsafe_part(record->value))))
            list_add(&variables, str_format("%s=%s", record->path, record->value));
    return variables;
}

static void reverse_file(const struct repair_record *record, struct change_list *changes)
{
    const char *path = record->path, *aside = str_format("%s" REPAIR_ASIDE, path);
    struct strings kinds = str_split("*.icd ocl-setup.pth", " ");
    bool ours =
        fs_kind(path) == FS_FILE && fs_has_content(path, record->value, strlen(record->value));
    if (!str_glob_any(&kinds, path_name(path)))
        return;
    if (!record->before && ours)
        change_add(changes, CHANGE_REMOVE, path, NULL);
    if (!record->before || fs_kind(aside) == FS_MISSING)
        return;
    /* If the file's package has replaced it since the repair, our saved original is out of date. */
    if (ours || fs_kind(path) == FS_MISSING)
        change_add(changes, CHANGE_RENAME, path, aside);
    else
        change_add(changes, CHANGE_REMOVE, aside, NULL);
}

static unsigned mode_before(const struct repair_record *record)
{
    return (unsigned)strtoul(record->before, NULL, 8);
}

static void reverse_link(const struct repair_record *record, struct change_list *changes)
{
    const char *source = path_join(path_parent(record->path), record->value);
    if (!path_is_plain_name(record->value) ||
        !str_equal(fs_link_target(record->path), record->value))
        return;
    if (record->before && fs_kind(source) == FS_FILE)
        change_add(changes, CHANGE_COPY, record->path, source)->mode =
            mode_before(record) & fs_mode(source) & 0777;
    else
        change_add(changes, CHANGE_REMOVE, record->path, NULL);
}

static void reverse_mode(const struct repair_record *record, struct change_list *changes)
{
    const char *path = record->path;
    if (record->before && str_equal(str_format("%o", fs_mode(path)), record->value) &&
        (str_ends(path, ".icd") || strstr(path, "OpenCL") || str_ends(path, "vendors")))
        change_add(changes, CHANGE_SET_MODE, path, NULL)->mode =
            fs_mode(path) & mode_before(record);
}

/* The record may be in a folder that others can write, so it is not trusted. Each undo is limited
 * so that a forged entry cannot grant access or destroy data. */
void repairs_reverse(const struct repair_record *record, struct change_list *changes)
{
    const struct registry_value saved = {record->path, record->value, record->before};
    if (str_equal(record->kind, "file"))
        reverse_file(record, changes);
    else if (str_equal(record->kind, "link"))
        reverse_link(record, changes);
    else if (str_equal(record->kind, "mode"))
        reverse_mode(record, changes);
    else if (str_equal(record->kind, "folder"))
        change_add(changes, CHANGE_REMOVE_IF_EMPTY, record->path, NULL)->record = true;
    else if (str_equal(record->kind, "value") && record->before && !registry_is_zero(&saved))
        change_add(changes, CHANGE_REGISTER, VENDORS_KEY, record->path)->value = MEM_COPY(&saved);
}
