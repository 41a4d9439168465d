#include "apply/repairs.h"

#include "apply/changes.h"
#include "base/path.h"
#include "host/drivers.h"
#include "os/fs.h"

#include <string.h>

static bool save(const struct store *store, const struct repair_record_list *records, struct err *e)
{
    const char *path = repairs_path(store->root);
    return change_apply(store->writer,
                        &(struct change){records->count ? CHANGE_WRITE : CHANGE_REMOVE, path,
                                         .content = repairs_text(records)},
                        e);
}

/* Adds `entry` to the record. If the same thing was repaired before, the first repair's `before` is
 * kept, and copied into `entry`. */
static bool record(const struct store *store, struct repair_record *entry, struct err *e)
{
    struct repair_record_list records;
    if (!repairs_read(store->root, &records, e))
        return false;
    for (size_t i = 0; i < records.count; i++) {
        if (str_equal(records.items[i]->kind, entry->kind) &&
            str_equal(records.items[i]->path, entry->path)) {
            entry->before = records.items[i]->before;
            records.items[i] = entry;
            return save(store, &records, e);
        }
    }
    list_add(&records, entry);
    return save(store, &records, e);
}

static struct writer writer_for(bool may_sudo, const struct change *change)
{
    return (struct writer){.sudo = may_sudo && (change->kind == CHANGE_SET_MODE ||
                                                !fs_can_write(path_parent(change->path)))};
}

static bool make(bool may_sudo, struct change change, struct err *e)
{
    return change_apply(writer_for(may_sudo, &change), &change, e);
}

static bool record_folders(const struct store *store, const char *folder, struct err *e)
{
    return fs_kind(folder) != FS_MISSING ||
           (record_folders(store, path_parent(folder), e) &&
            record(store, &(struct repair_record){"folder", folder, .value = ""}, e));
}

/* An existing .icd file is kept beside the new one. An existing hook (store/hook.h) is ours, and is
 * simply replaced. */
static bool write_file(const struct store *store, bool may_sudo, const char *path, const char *text,
                       struct err *e)
{
    const char *aside = str_format("%s" REPAIR_ASIDE, path);
    bool theirs = fs_kind(path) != FS_MISSING && !str_ends(path, ".pth");
    struct repair_record entry = {"file", path, text, theirs ? "aside" : NULL};
    if (!record_folders(store, path_parent(path), e) || !record(store, &entry, e))
        return false;
    /* Look at the disk and not only at the record, since a kill may have come between recording and
     * renaming. */
    bool keep = theirs && entry.before && fs_kind(aside) == FS_MISSING;
    return (!keep || make(may_sudo, (struct change){CHANGE_RENAME, aside, .content = path}, e)) &&
           make(may_sudo, (struct change){CHANGE_WRITE, path, .content = text}, e);
}

static bool open_up(const struct store *store, bool may_sudo, const char *path, struct err *e)
{
    unsigned before = fs_mode(path), after = before | (fs_kind(path) == FS_FOLDER ? 0555 : 0444);
    return record(store,
                  &(struct repair_record){"mode", path, str_format("%o", after),
                                          str_format("%o", before)},
                  e) &&
           make(may_sudo, (struct change){CHANGE_SET_MODE, path, .mode = after}, e);
}

static bool make_link(const struct store *store, bool may_sudo, const char *path,
                      const char *target, struct err *e)
{
    const char *mode = fs_kind(path) == FS_FILE ? str_format("%o", fs_mode(path)) : NULL;
    return record(store, &(struct repair_record){"link", path, target, mode}, e) &&
           make(may_sudo, (struct change){CHANGE_LINK, path, .content = target}, e);
}

static bool save_value(const struct store *store, const char *library, struct err *e)
{
    struct registry_value_list values = registry_values(VENDORS_KEY);
    LIST_EACH (const struct registry_value, value, &values)
        if (str_equal(str_lower(value->name), str_lower(str_replace(library, "/", "\\"))))
            return record(
                store, &(struct repair_record){"value", value->name, value->type, value->hex}, e);
    return true;
}

bool repairs_make(const struct store *store, bool may_sudo, const struct repair *repair,
                  struct err *e)
{
    switch (repair->kind) {
    case REPAIR_WRITE:
        return write_file(store, may_sudo, repair->path, repair->value, e);
    case REPAIR_OPEN_UP:
        return open_up(store, may_sudo, repair->path, e);
    case REPAIR_LINK:
        return make_link(store, may_sudo, repair->path, repair->value, e);
    case REPAIR_SAVE_VALUE:
        return save_value(store, repair->path, e);
    case REPAIR_VARIABLE:
        break;
    }
    return record(store,
                  &(struct repair_record){"variable", str_before(repair->value, "="),
                                          .value = strchr(repair->value, '=') + 1},
                  e);
}

static bool undo(bool may_sudo, const struct repair_record *entry, struct err *e)
{
    struct change_list changes = {0};
    bool is_file = str_equal(entry->kind, "file") || str_equal(entry->kind, "link");
    if (is_file &&
        !writer_tidy(writer_for(may_sudo, &(struct change){.path = entry->path}), entry->path, e))
        return false;
    repairs_reverse(entry, &changes);
    LIST_EACH (const struct change, change, &changes)
        if (!make(may_sudo, *change, e))
            return false;
    return true;
}

bool repairs_undo(const struct store *store, bool may_sudo, size_t keep, struct err *e)
{
    struct repair_record_list records;
    if (!repairs_read(store->root, &records, e))
        return false;
    while (records.count > keep) {
        if (!undo(may_sudo, records.items[records.count - 1], e))
            return false;
        records.items[--records.count] = NULL;
    }
    return save(store, &records, e);
}
