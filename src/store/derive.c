#include "store/derive.h"

#include "base/elf.h"
#include "base/path.h"
#include "os/library.h"
#include "os/proc.h"
#include "os/sys.h"
#include "store/wrapper/settings.h"

#include <string.h>

extern const unsigned char import_library[], wrapper_image[];
extern const size_t import_library_size, wrapper_image_size;

static char *find_bytes(const struct buf *in, char *from, const char *bytes, size_t size)
{
    return (char *)bytes_find(from, (size_t)(in->data + in->size - from), bytes, size);
}

/* Each C string that holds the placeholder keeps its place and length, padded with NULs. */
static void replace_placeholder(struct buf *binary, const char *prefix)
{
    static const char MARK[] = "_placehold_placehold";
    size_t length = strlen(prefix);
    for (char *at = binary->data; (at = find_bytes(binary, at, MARK, strlen(MARK)));) {
        char *start = at, *end = at + strlen(at);
        for (char *c = at; c >= binary->data && *c > ' ' && at - c < PREFIX_ROOM; c--)
            if (*c == '/')
                start = c;
        at += strlen(MARK);
        if (*start != '/' || end - start < PREFIX_ROOM)
            continue;
        size_t tail = (size_t)(end - start) - PREFIX_ROOM;
        memmove(start + length, start + PREFIX_ROOM, tail);
        memcpy(start, prefix, length); // NOLINT(bugprone-not-null-terminated-result)
        memset(start + length + tail, 0, PREFIX_ROOM - length);
        at = start + length;
    }
}

static void patch_strings(const struct receipt *receipt, const struct derived *derived,
                          struct buf *out)
{
    replace_placeholder(out, derived->prefix ? receipt->tree : "");
    JSON_EACH (name, derived->rename) {
        size_t size = strlen(name->string) + 1;
        /* Whole strings only: a path that ends in this name still means the file. */
        for (char *at = out->data + 1; (at = find_bytes(out, at, name->string, size)); at += size)
            if (!at[-1])
                memcpy(at, name->valuestring, size);
    }
}

static bool can_patch(const struct receipt *receipt, const struct derived *derived,
                      const char *source, struct err *e)
{
    if (derived->prefix && strlen(receipt->tree) > PREFIX_ROOM)
        return err_set(e, ERR_USAGE, "the path %s is over %d bytes", receipt->tree, PREFIX_ROOM);
    return fs_size(source) || fs_kind(source) != FS_FILE ||
           err_set(e, ERR_INTEGRITY, "%s is empty", source);
}

static bool make_patched(const struct receipt *receipt, const struct derived *derived,
                         const char *source, struct buf *out, struct err *e)
{
    if (!can_patch(receipt, derived, source, e) || !fs_read(source, out, e))
        return false;
    patch_strings(receipt, derived, out);
    if (derived->isolate.count)
        elf_isolate(out, &derived->isolate);
    return true;
}

/* No string reaches past a NUL, so a file can be patched in blocks that start and end with one. */
static bool patch_blocks(const struct receipt *receipt, const struct derived *derived,
                         struct stream *in, struct fs_output *out, struct err *e)
{
    struct buf held = {0};
    const void *data = NULL;
    bool ok = true;
    for (size_t size = 1; ok && size && (ok = in->read(in, &data, &size, e));) {
        buf_add(&held, size ? data : "", size);
        size_t end = held.size - (size > 0);
        while (end && held.data[end])
            end--;
        patch_strings(receipt, derived, &(struct buf){held.data, .size = end + 1});
        ok = fs_put(out, held.data, end, e);
        held.size -= end;
        memmove(held.data, held.data + end, held.size + 1);
    }
    buf_release(&held);
    return ok;
}

static bool write_patched(const struct receipt *receipt, const struct derived *derived,
                          const char *source, const char *path, struct err *e)
{
    struct stream *in = NULL;
    struct fs_output out;
    if (!can_patch(receipt, derived, source, e) || !fs_make_folders(path_parent(path), e) ||
        !fs_open(source, &in, e))
        return false;
    bool ok = fs_create(path, false, &out, e) &&
              fs_finish(&out, patch_blocks(receipt, derived, in, &out, e), e);
    in->close(in);
    return ok;
}

/* The tree's library of that name for this machine; the last if there are several, which among
 * oneTBB's builds for different compilers is the newest. */
static const char *find_dependency(const struct receipt *receipt, const char *folder,
                                   const char *name, unsigned machine, struct binary *out)
{
    const char *found = NULL;
    LIST_EACH (const struct tree_file, file, &receipt->files) {
        struct binary library;
        if (str_equal(path_name(file->path), name) &&
            library_read(path_join(folder, file->path), &library) && library.machine == machine &&
            (!found || strcmp(file->path, found) > 0)) {
            found = file->path;
            *out = library;
        }
    }
    return found;
}

static const char *find_in_system(const char *name)
{
    struct strings folders = target_items(sys_target()->system_library_folders);
    LIST_EACH (const char, folder, &folders)
        if (library_is_native(path_join(folder, name)))
            return path_join(folder, name);
    return NULL;
}

static bool make_shim(const struct receipt *receipt, const struct derived *derived,
                      const char *folder, const char *source, struct buf *out, struct err *e)
{
    struct binary real, library = {0};
    if (!library_read(path_join(folder, source), &real) || !real.machine)
        return err_set(e, ERR_INTEGRITY, "%s is not a 64-bit Linux library", source);
    struct strings names = {0}, dependencies = {0}, folders = {0};
    list_extend(&names, &real.needed);
    for (size_t i = 0; i < names.count; i++) {
        const char *path = find_dependency(receipt, folder, names.items[i], real.machine, &library);
        if (!path && str_glob_any(&derived->machine, names.items[i]) &&
            (path = find_in_system(names.items[i]))) {
            list_add(&dependencies, path);
            continue;
        }
        if (!path)
            continue;
        path = path_join(receipt->tree, path);
        list_add(&dependencies, derived->by_name ? names.items[i] : path);
        if (derived->by_name)
            str_list_once(&folders, path_parent(path));
        LIST_EACH (const char, name, &library.needed)
            str_list_once(&names, name);
    }
    elf_write_searching_shim(&real, path_join(receipt->tree, source), &dependencies, &folders,
                             str_equal(real.soname, path_name(derived->to)), out);
    return true;
}

static bool put_setting(char *setting, const char *tree, const char *name, struct err *e)
{
    const char *path = path_join(tree, name);
    if (strlen(path) >= WRAPPER_PATH_ROOM)
        return err_set(e, ERR_USAGE, "the path %s is too long", path);
    memcpy(setting, path, strlen(path) + 1);
    return true;
}

static bool make_wrapper(const struct receipt *receipt, const struct derived *derived,
                         const char *source, struct buf *out, struct err *e)
{
    if (!wrapper_image_size)
        return err_set(e, ERR_USAGE, "%s needs a wrapper, and this system has none", source);
    buf_add(out, wrapper_image, wrapper_image_size);
    struct wrapper_settings *settings =
        (void *)find_bytes(out, out->data, WRAPPER_MARK, sizeof WRAPPER_MARK);
    /* A machine that has the headers already was spared their package. */
    const char *header = derived->header ? receipt_find_unpacked(receipt, derived->header) : NULL;
    size_t shims = 0;
    LIST_EACH (const struct derived, other, &receipt->release.derived) {
        if (other->kind != DERIVED_SHIM || !str_equal(other->from, derived->from))
            continue;
        if (shims == WRAPPER_SHIMS)
            return err_set(e, ERR_USAGE, "a wrapper tries at most %d shims", WRAPPER_SHIMS);
        if (!put_setting(settings->shims[shims++], receipt->tree, other->to, e))
            return false;
    }
    return put_setting(settings->driver, receipt->tree, source, e) &&
           put_setting(settings->files, receipt->tree, derived->files, e) &&
           (!header || put_setting(settings->headers, receipt->tree, path_parent(header), e));
}

/* macOS refuses a library whose bytes no longer match its signature. */
static bool sign(struct buf *library, struct err *e)
{
    const char *scratch = NULL;
    if (!fs_make_scratch(&scratch, e))
        return false;
    const char *path = path_join(scratch, "library");
    struct proc codesign = {.timeout = 120};
    proc_args(&codesign, "/usr/bin/codesign", "--force", "--sign", "-", path, NULL);
    bool ok = fs_write(path, library->data, library->size, e) && proc_run(&codesign, e) &&
              (codesign.status == 0 || err_set(e, ERR_DISK, "codesign failed: %s", codesign.log));
    buf_release(library);
    ok = ok && fs_read(path, library, e);
    fs_drop_scratch(scratch);
    return ok;
}

/* "@NAME@" stands for the version of that package, and "@root@" for the root, as it is written
 * between YAML's single quotes. */
static const char *filled_in(const struct receipt *receipt, const char *text)
{
    LIST_EACH (const struct package, package, &receipt->release.packages)
        text = str_replace(text, str_format("@%s@", package->name), package->version);
    return str_replace(text, "@root@", str_replace(receipt->root, "'", "''"));
}

static bool make(const struct receipt *receipt, const struct derived *derived, const char *folder,
                 const char *source, struct buf *out, struct err *e)
{
    switch (derived->kind) {
    case DERIVED_PATCH:
        return make_patched(receipt, derived, path_join(folder, source), out, e) &&
               (!sys_target()->signs_libraries || sign(out, e));
    case DERIVED_SHIM:
        return make_shim(receipt, derived, folder, source, out, e);
    case DERIVED_WRAPPER:
        return make_wrapper(receipt, derived, source, out, e);
    case DERIVED_LINK:
        buf_adds(out, derived->text);
        break;
    case DERIVED_TEXT:
        buf_adds(out, filled_in(receipt, derived->text));
        break;
    case DERIVED_IMPORT_LIBRARY:
        buf_add(out, import_library, import_library_size);
        break;
    }
    return true;
}

bool derive_files(struct writer writer, const struct receipt *receipt, const char *folder,
                  struct err *e)
{
    LIST_EACH (const struct derived, derived, &receipt->release.derived) {
        const char *source = receipt_find_unpacked(receipt, derived->from);
        if (!source)
            continue;
        struct buf content = {0};
        const char *path = path_join(folder, derived->to);
        /* Nothing in a stage is in use, so a large library need not be held whole. */
        if (derived->kind == DERIVED_PATCH && !derived->isolate.count &&
            !sys_target()->signs_libraries && !str_equal(folder, receipt->tree) &&
            fs_kind(path) == FS_MISSING) {
            if (!write_patched(receipt, derived, path_join(folder, source), path, e))
                return false;
            continue;
        }
        bool ok = make(receipt, derived, folder, source, &content, e) &&
                  (derived->kind == DERIVED_LINK
                       ? writer_link(writer, path, content.data, e)
                       : writer_write(writer, path, content.data, content.size, e));
        buf_release(&content);
        if (!ok)
            return false;
    }
    if (receipt->release.addon)
        return writer_write_text(writer, path_join(folder, ADDON_MARK), "", e);
    const char *vendors = path_join(folder, path_name(receipt_vendors(receipt)));
    return writer_write_text(writer, path_join(vendors, icd_file_name(receipt->release.runtime)),
                             str_format("%s\n", sys_native_path(receipt_library(receipt))), e);
}

bool derive_is_current(const struct receipt *receipt)
{
    LIST_EACH (const struct derived, derived, &receipt->release.derived) {
        const char *source = receipt_find_unpacked(receipt, derived->from);
        uint64_t size = fs_size(path_join(receipt->tree, derived->to));
        /* A patch keeps the size, except where it is signed anew. */
        if (source && (!size || (derived->kind == DERIVED_PATCH && !sys_target()->signs_libraries &&
                                 size != fs_size(path_join(receipt->tree, source)))))
            return false;
    }
    /* This file is written last, and names the tree. */
    const char *icd = path_join(receipt_vendors(receipt), icd_file_name(receipt->release.runtime));
    return str_equal(fs_read_text(icd),
                     str_format("%s\n", sys_native_path(receipt_library(receipt))));
}
