#include "apply/changes.h"

#include "base/path.h"
#include "os/fs.h"
#include "os/sys.h"

#include <string.h>

static bool set_mode(struct writer writer, const struct change *change, struct err *e)
{
    /* A file's owner can do this even where its folder needs sudo. */
    return fs_set_mode(change->path, change->mode, e) ||
           (writer.sudo && writer_set_mode(writer, change->path, change->mode, e));
}

static bool make(struct writer writer, const struct change *change, struct err *e)
{
    const char *path = change->path, *content = change->content;
    switch (change->kind) {
    case CHANGE_WRITE:
        return writer_write(writer, path, content, change->size ? change->size : strlen(content),
                            e);
    case CHANGE_LINK:
        return writer_link(writer, path, content, e);
    case CHANGE_COPY:
        return writer_copy(writer, content, path, e) &&
               (!change->mode || set_mode(writer, change, e));
    case CHANGE_RENAME:
        return writer_rename(writer, content, path, e);
    case CHANGE_SET_MODE:
        return set_mode(writer, change, e);
    case CHANGE_REMOVE:
        return writer_remove(writer, path, e);
    case CHANGE_REMOVE_IF_EMPTY:
        return writer_remove_if_empty(writer, path, e);
    case CHANGE_LDCONFIG:
        return writer_refresh_libraries(writer, e);
    case CHANGE_REGISTER:
        return registry_set(path,
                            change->value
                                ? change->value
                                : &(struct registry_value){content, "REG_DWORD", REGISTRY_ZERO},
                            e);
    case CHANGE_UNREGISTER:
        return registry_remove(path, content, e);
    case CHANGE_REMOVE_KEY_IF_EMPTY:
        registry_remove_if_empty(path);
        break;
    }
    return true;
}

static bool is_to_a_file(const struct change *change)
{
    return change->kind == CHANGE_WRITE || change->kind == CHANGE_LINK ||
           change->kind == CHANGE_COPY || change->kind == CHANGE_REMOVE;
}

bool change_apply(struct writer writer, const struct change *change, struct err *e)
{
    return (!is_to_a_file(change) || writer_tidy(writer, change->path, e)) &&
           make(writer, change, e);
}

static void reverse_folders(const char *folder, struct change_list *reversal)
{
    if (fs_kind(folder) != FS_MISSING || str_equal(folder, path_parent(folder)))
        return;
    reverse_folders(path_parent(folder), reversal);
    change_add(reversal, CHANGE_REMOVE_IF_EMPTY, folder, NULL);
}

static void reverse_file(const char *path, struct change_list *reversal)
{
    struct buf old = {0};
    reverse_folders(path_parent(path), reversal);
    if (fs_kind(path) == FS_MISSING)
        change_add(reversal, CHANGE_REMOVE, path, NULL);
    else if (fs_kind(path) == FS_LINK)
        change_add(reversal, CHANGE_LINK, path, fs_link_target(path));
    else if (fs_kind(path) == FS_FILE && fs_read(path, &old, &(struct err){0}))
        change_add(reversal, CHANGE_WRITE, path, old.size ? mem_copy(old.data, old.size) : "")
            ->size = old.size;
    buf_release(&old);
}

static void reverse_keys(const char *key, struct change_list *reversal)
{
    const char *last = strrchr(key, '\\');
    if (!last || registry_has_key(key))
        return;
    reverse_keys(str_slice(key, (size_t)(last - key)), reversal);
    change_add(reversal, CHANGE_REMOVE_KEY_IF_EMPTY, key, NULL);
}

static void reverse_value(const char *key, const char *name, struct change_list *reversal)
{
    struct registry_value_list values = registry_values(key);
    reverse_keys(key, reversal);
    LIST_EACH (const struct registry_value, value, &values) {
        if (str_equal(str_lower(value->name), str_lower(name))) {
            change_add(reversal, CHANGE_REGISTER, key, name)->value = value;
            return;
        }
    }
    change_add(reversal, CHANGE_UNREGISTER, key, name);
}

bool changes_apply(struct writer writer, const struct change_list *changes,
                   struct change_list *reversal, struct err *e)
{
    for (size_t i = 0; i < changes->count; i++) {
        const struct change *change = changes->items[i];
        /* An undo must also run ldconfig after it restores the file. The reversal is applied
         * backwards, so add ldconfig first. */
        if (reversal && i + 1 < changes->count && changes->items[i + 1]->kind == CHANGE_LDCONFIG)
            list_add(reversal, changes->items[i + 1]);
        if (reversal && is_to_a_file(change))
            reverse_file(change->path, reversal);
        if (reversal && (change->kind == CHANGE_REGISTER || change->kind == CHANGE_UNREGISTER))
            reverse_value(change->path, change->content, reversal);
        if (!change_apply(writer, change, e))
            return false;
    }
    return true;
}

bool changes_save(const char *path, const char *text, struct err *e)
{
    /* A device such as /dev/stdout must be written to, not replaced. */
    if (str_starts(path, "/dev/") && !str_starts(path, "/dev/shm/"))
        return fs_append(path, text, e);
    if (sys_is_root() && !fs_has_no_planted_link(path, e))
        return false;
    return fs_kind_followed(path) == FS_OTHER
               ? fs_append(path, text, e)
               : writer_write_text((struct writer){0}, fs_resolve(path), text, e);
}
