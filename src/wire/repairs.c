#include "wire/repairs.h"

#include "base/path.h"
#include "catalog/settings.h"
#include "host/drivers.h"
#include "os/fs.h"
#include "os/registry.h"
#include "wire/planners.h"

#include <stdlib.h>
#include <string.h>

enum { FORMAT = 1 };
#define ASIDE ".before-ocl-setup"

static const char *record_path(const char *root)
{
    return path_join(root, "repairs.json");
}

bool repairs_exist(const char *root)
{
    return fs_kind(record_path(root)) != FS_MISSING;
}

static bool load(const char *root, cJSON **items, struct err *e)
{
    cJSON *json = NULL;
    *items = cJSON_CreateArray();
    if (!repairs_exist(root))
        return true;
    const char *text = fs_read_text(record_path(root));
    if (!json_parse_versioned(text ? text : "", FORMAT, &json, e))
        return err_wrap(e, "cannot use %s", record_path(root));
    JSON_EACH (item, json_get(json, "repairs")) {
        if (!json_text(item, "kind") || !json_text(item, "path") || !json_text(item, "value"))
            return err_set(e, ERR_INTEGRITY, "%s has an incomplete entry", record_path(root));
        cJSON_AddItemToArray(*items, cJSON_Duplicate(item, true));
    }
    return true;
}

static bool save(const struct repairer *repairer, cJSON *items, struct err *e)
{
    const char *path = record_path(repairer->store.root);
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "format", FORMAT);
    cJSON_AddItemReferenceToObject(json, "repairs", items);
    return repairer->dry_run ||
           (writer_tidy(repairer->store.writer, path, e) &&
            (items->child ? writer_write_text(repairer->store.writer, path, json_print(json), e)
                          : writer_remove(repairer->store.writer, path, e)));
}

/* A second repair of one thing keeps what the first found there. `before` is NULL for nothing. */
static bool record(const struct repairer *repairer, const char *kind, const char *path,
                   const char *value, const char *before, bool *had_one, struct err *e)
{
    cJSON *items = NULL, *item = NULL;
    if (!load(repairer->store.root, &items, e))
        return false;
    for (cJSON *each = items->child; each; each = each->next)
        if (str_equal(json_text(each, "kind"), kind) && str_equal(json_text(each, "path"), path))
            item = each;
    if (!item) {
        item = json_append_object(items);
        json_put(item, "kind", kind);
        json_put(item, "path", path);
        json_put(item, "before", before);
    }
    if (had_one)
        *had_one = json_text(item, "before");
    cJSON_DeleteItemFromObject(item, "value");
    json_put(item, "value", value);
    return save(repairer, items, e);
}

static struct writer writer_for(const struct repairer *repairer, const char *path)
{
    return (struct writer){.sudo = repairer->may_sudo && !fs_can_write(path_parent(path))};
}

bool repairs_can_write(const struct repairer *repairer, const char *path)
{
    return repairer->may_sudo || fs_can_write(path_parent(path));
}

static bool record_folders(const struct repairer *repairer, const char *folder, struct err *e)
{
    return fs_kind(folder) != FS_MISSING || (record_folders(repairer, path_parent(folder), e) &&
                                             record(repairer, "folder", folder, "", NULL, NULL, e));
}

bool repairs_write(struct repairer *repairer, const char *path, const char *text, struct err *e)
{
    struct writer writer = writer_for(repairer, path);
    /* A hook that is there already is ours, from another root. */
    const char *aside =
        fs_kind(path) == FS_MISSING || str_ends(path, ".pth") ? NULL : str_format("%s" ASIDE, path);
    bool had_one = false;
    if (!record_folders(repairer, path_parent(path), e) ||
        !record(repairer, "file", path, text, aside ? "aside" : NULL, &had_one, e))
        return false;
    plan_add(&repairer->changes, CHANGE_WRITE, path, str_ends(path, ".icd") ? text : NULL);
    /* Judged by the disk, since a kill may have come between the record and the rename. */
    bool keep = aside && had_one && fs_kind(aside) == FS_MISSING;
    return repairer->dry_run ||
           (writer_tidy(writer, path, e) && (!keep || writer_rename(writer, path, aside, e)) &&
            writer_write_text(writer, path, text, e));
}

static const char *mode_text(unsigned mode)
{
    return str_format("%o", mode);
}

static bool set_mode(const struct repairer *repairer, const char *path, unsigned mode,
                     struct err *e)
{
    return repairer->dry_run || fs_set_mode(path, mode, e) ||
           (repairer->may_sudo && writer_set_mode((struct writer){.sudo = true}, path, mode, e));
}

bool repairs_open_up(struct repairer *repairer, const char *path, struct err *e)
{
    unsigned before = fs_mode(path), after = before | (fs_kind(path) == FS_FOLDER ? 0555 : 0444);
    if (!record(repairer, "mode", path, mode_text(after), mode_text(before), NULL, e) ||
        !set_mode(repairer, path, after, e))
        return false;
    plan_add(&repairer->changes, CHANGE_WRITE, path, NULL);
    return true;
}

bool repairs_link(struct repairer *repairer, const char *path, const char *target, struct err *e)
{
    const char *before = fs_kind(path) == FS_FILE ? mode_text(fs_mode(path)) : NULL;
    if (!record(repairer, "link", path, target, before, NULL, e))
        return false;
    plan_add(&repairer->changes, CHANGE_LINK, path, target);
    struct writer writer = writer_for(repairer, path);
    return repairer->dry_run ||
           (writer_tidy(writer, path, e) && writer_link(writer, path, target, e));
}

bool repairs_save_value(struct repairer *repairer, const char *library, struct err *e)
{
    struct registry_value_list values = registry_values(VENDORS_KEY);
    LIST_EACH (const struct registry_value, value, &values)
        if (str_equal(str_lower(value->name), str_lower(str_replace(library, "/", "\\"))))
            return record(repairer, "value", value->name, value->type, value->hex, NULL, e);
    return true;
}

bool repairs_set_variable(struct repairer *repairer, const char *variable, struct err *e)
{
    const char *name = str_before(variable, "=");
    return record(repairer, "variable", name, variable + strlen(name) + 1, NULL, NULL, e);
}

struct strings repairs_variables(const struct catalog *catalog, const char *root)
{
    struct strings variables = {0};
    cJSON *items = NULL;
    load(root, &items, &(struct err){0});
    JSON_EACH (item, items) {
        const char *name = json_text(item, "path");
        if (str_equal(json_text(item, "kind"), "variable") &&
            (settings_is_harmless(catalog, name, json_text(item, "value")) ||
             (settings_is_cache_folder(catalog, name) &&
              !fs_unsafe_part(json_text(item, "value")))))
            list_add(&variables, str_format("%s=%s", name, json_text(item, "value")));
    }
    return variables;
}

static bool undo_file(struct repairer *repairer, const char *path, const char *text, bool had_one,
                      struct err *e)
{
    struct writer writer = writer_for(repairer, path);
    const char *aside = str_format("%s" ASIDE, path);
    struct strings kinds = str_split("*.icd ocl-setup.pth", " ");
    bool ours = fs_kind(path) == FS_FILE && fs_has_content(path, text, strlen(text));
    bool restore = had_one && fs_kind(aside) != FS_MISSING;
    if (!str_glob_any(&kinds, path_name(path)) || (!restore && (!ours || had_one)))
        return true;
    plan_add(&repairer->changes, restore ? CHANGE_WRITE : CHANGE_REMOVE, path, NULL);
    if (repairer->dry_run)
        return true;
    /* If its package has replaced the file since, the one that we kept is out of date. */
    if (restore && (ours || fs_kind(path) == FS_MISSING))
        return writer_rename(writer, aside, path, e);
    return writer_remove(writer, restore ? aside : path, e);
}

static bool undo_link(struct repairer *repairer, const char *path, const char *target,
                      const char *mode, struct err *e)
{
    struct writer writer = writer_for(repairer, path);
    const char *source = path_join(path_parent(path), target);
    if (!path_is_plain_name(target) || !str_equal(fs_link_target(path), target))
        return true;
    bool copy = mode && fs_kind(source) == FS_FILE;
    plan_add(&repairer->changes, copy ? CHANGE_WRITE : CHANGE_REMOVE, path, NULL);
    if (repairer->dry_run || !copy)
        return repairer->dry_run || writer_remove(writer, path, e);
    return writer_copy(writer, source, path, e) &&
           set_mode(repairer, path, (unsigned)strtoul(mode, NULL, 8) & fs_mode(source) & 0777, e);
}

/* The record may lie in a folder that others can write, so no undo can grant or destroy anything.
 */
static bool undo(struct repairer *repairer, const cJSON *item, struct err *e)
{
    const char *kind = json_text(item, "kind"), *path = json_text(item, "path");
    const char *value = json_text(item, "value"), *before = json_text(item, "before");
    bool is_file = str_equal(kind, "file") || str_equal(kind, "link");
    if (is_file && !repairer->dry_run && !writer_tidy(writer_for(repairer, path), path, e))
        return false;
    if (str_equal(kind, "file"))
        return undo_file(repairer, path, value, before, e);
    if (str_equal(kind, "link"))
        return undo_link(repairer, path, value, before, e);
    if (str_equal(kind, "folder"))
        return repairer->dry_run || writer_remove_if_empty(writer_for(repairer, path), path, e);
    if (str_equal(kind, "mode") && before && str_equal(mode_text(fs_mode(path)), value) &&
        (str_ends(path, ".icd") || strstr(path, "OpenCL") || str_ends(path, "vendors"))) {
        plan_add(&repairer->changes, CHANGE_WRITE, path, NULL);
        return set_mode(repairer, path, fs_mode(path) & (unsigned)strtoul(before, NULL, 8), e);
    }
    const struct registry_value saved = {path, value, before};
    if (str_equal(kind, "value") && before && !registry_is_zero(&saved)) {
        plan_add(&repairer->changes, CHANGE_REGISTER, VENDORS_KEY, path);
        return repairer->dry_run || registry_set(VENDORS_KEY, &saved, e);
    }
    return true;
}

int repairs_count(const char *root)
{
    cJSON *items = NULL;
    load(root, &items, &(struct err){0});
    return cJSON_GetArraySize(items);
}

bool repairs_undo(struct repairer *repairer, int keep, struct err *e)
{
    cJSON *items = NULL;
    if (!load(repairer->store.root, &items, e))
        return false;
    for (int i = cJSON_GetArraySize(items); i-- > keep;)
        if (!undo(repairer, cJSON_DetachItemFromArray(items, i), e))
            return false;
    return save(repairer, items, e);
}
