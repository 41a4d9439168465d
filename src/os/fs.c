/* The parts of fs.h that are the same on every system. */
#include "base/path.h"
#include "os/fs_native.h"
#include "os/sys.h"

#include <string.h>

enum { READ_LIMIT = 256 << 20 };

bool fs_open(const char *path, struct stream **out, struct err *e)
{
    return fs_open_at(path, 0, out, e);
}

bool fs_read(const char *path, struct buf *out, struct err *e)
{
    struct stream *file = NULL;
    if (!fs_open(path, &file, e))
        return false;
    bool ok = stream_drain(file, out, READ_LIMIT, e);
    file->close(file);
    return ok;
}

char *fs_read_text(const char *path)
{
    struct buf text = {0};
    if (fs_kind_followed(path) == FS_FILE && fs_read(path, &text, &(struct err){0}))
        return buf_finish(&text);
    buf_release(&text);
    return NULL;
}

const char *fs_fresh_sibling(const char *path)
{
    const char *temporary = str_format("%s.%lu.new", path, sys_process());
    fs_remove_one(temporary, &(struct err){0});
    return temporary;
}

struct strings fs_stale_siblings(const char *path)
{
    const char *folder = path_parent(path), *start = str_format("%s.", path_name(path));
    struct strings stale = {0}, names = fs_list(folder);
    LIST_EACH (const char, name, &names) {
        size_t digits = str_starts(name, start) ? strspn(name + strlen(start), "0123456789") : 0;
        if (digits && str_equal(name + strlen(start) + digits, ".new"))
            list_add(&stale, path_join(folder, name));
    }
    return stale;
}

bool fs_put_in_place(const char *temporary, const char *path, bool ok, struct err *e)
{
    if (ok && fs_rename(temporary, path, e))
        return true;
    fs_remove_one(temporary, &(struct err){0});
    return false;
}

bool fs_write(const char *path, const void *data, size_t size, struct err *e)
{
    struct fs_output file;
    const char *temporary = fs_fresh_sibling(path);
    if (!fs_create(temporary, false, &file, e)) {
        e->message = str_replace(e->message, path_name(temporary), path_name(path));
        return false;
    }
    return fs_put_in_place(temporary, path, fs_finish(&file, fs_put(&file, data, size, e), e), e);
}

bool fs_has_content(const char *path, const void *data, size_t size)
{
    struct fs_view now = {0};
    bool same = fs_map(path, &now) && now.size == size && memcmp(now.data, data, size) == 0;
    fs_unmap(&now);
    return same;
}

static bool same_bytes(struct stream *one, struct stream *other)
{
    const void *left = NULL, *right = NULL;
    size_t left_size = 0, right_size = 0;
    struct err e = {0};
    while ((left_size || one->read(one, &left, &left_size, &e)) &&
           (right_size || other->read(other, &right, &right_size, &e))) {
        size_t size = left_size < right_size ? left_size : right_size;
        if (!size || memcmp(left, right, size) != 0)
            return !left_size && !right_size;
        left = (const char *)left + size, left_size -= size;
        right = (const char *)right + size, right_size -= size;
    }
    return false;
}

bool fs_same_content(const char *path, const char *other)
{
    struct stream *files[2] = {0};
    struct err e = {0};
    bool same = fs_size(path) && fs_size(path) == fs_size(other) && fs_open(path, &files[0], &e) &&
                fs_open(other, &files[1], &e) && same_bytes(files[0], files[1]);
    for (size_t i = 0; i < COUNT(files); i++)
        if (files[i])
            files[i]->close(files[i]);
    return same;
}

bool fs_make_folders(const char *folder, struct err *e)
{
    const char *parent = path_parent(folder);
    return fs_kind_followed(folder) == FS_FOLDER ||
           ((str_equal(parent, folder) || fs_make_folders(parent, e)) && fs_make_folder(folder, e));
}

bool fs_remove_tree(const char *path, struct err *e)
{
    struct strings names = fs_kind(path) == FS_FOLDER ? fs_list(path) : (struct strings){0};
    LIST_EACH (const char, name, &names)
        if (!fs_remove_tree(path_join(path, name), e))
            return false;
    return fs_remove_one(path, e);
}

bool fs_retire_tree(const char *path, struct err *e)
{
    const char *aside = path_join(path_parent(path), str_format(FS_RETIRED "%s", path_name(path)));
    return fs_remove_tree(aside, e) &&
           (fs_kind(path) == FS_MISSING || fs_move_aside(path, aside, e)) &&
           fs_remove_tree(aside, e) && fs_remove_tree(path, e);
}

bool fs_replace_tree(const char *folder, const char *path, struct err *e)
{
    if (fs_kind(path) == FS_FOLDER && fs_swap(folder, path))
        return fs_remove_tree(folder, e);
    return fs_retire_tree(path, e) && fs_rename(folder, path, e);
}

static bool is_same_entry(const char *path, const char *other)
{
    enum fs_kind kind = fs_kind(path);
    if (kind != fs_kind(other))
        return false;
    if (kind == FS_LINK)
        return str_equal(fs_link_target(path), fs_link_target(other));
    return fs_mode(path) == fs_mode(other) && fs_size(path) == fs_size(other) &&
           (!fs_size(path) || fs_same_content(path, other));
}

static bool update_entry(const char *from, const char *path, struct err *e)
{
    bool is_folder = fs_kind(from) == FS_FOLDER, was_folder = fs_kind(path) == FS_FOLDER;
    if (is_folder && was_folder)
        return fs_update_tree(from, path, e);
    if (is_same_entry(from, path))
        return fs_remove_one(from, e);
    return ((!is_folder && !was_folder) || fs_remove_tree(path, e)) && fs_rename(from, path, e);
}

bool fs_update_tree(const char *folder, const char *path, struct err *e)
{
    if (fs_mode(folder) != fs_mode(path) && !fs_set_mode(path, fs_mode(folder), e))
        return false;
    struct strings wanted = fs_list(folder), present = fs_list(path);
    LIST_EACH (const char, name, &wanted)
        if (!update_entry(path_join(folder, name), path_join(path, name), e))
            return false;
    LIST_EACH (const char, name, &present)
        if (!str_listed(&wanted, name) && !fs_remove_tree(path_join(path, name), e))
            return false;
    return fs_remove_one(folder, e);
}

bool fs_copy(const char *from, const char *path, bool executable, struct err *e)
{
    struct stream *stream = NULL;
    struct fs_output output;
    const char *temporary = fs_fresh_sibling(path);
    if (!fs_open(from, &stream, e))
        return false;
    bool ok = fs_create(temporary, executable, &output, e) &&
              fs_finish(&output, fs_put_stream(&output, stream, e), e);
    stream->close(stream);
    return fs_put_in_place(temporary, path, ok, e);
}

bool fs_put_stream(struct fs_output *output, struct stream *stream, struct err *e)
{
    const void *data = NULL;
    size_t size = 0;
    bool ok;
    while ((ok = stream->read(stream, &data, &size, e) && fs_put(output, data, size, e)) && size)
        continue;
    return ok;
}
