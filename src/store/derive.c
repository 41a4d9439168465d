#include "store/derive.h"

#include "base/path.h"
#include "binfmt/elf.h"
#include "guest/wrapper/settings.h"
#include "os/fs.h"
#include "os/library.h"
#include "os/sys.h"
#include "store/patch.h"

#include <string.h>

extern const unsigned char import_library[], wrapper_image[], level_zero_image[];
extern const size_t import_library_size, wrapper_image_size, level_zero_image_size;

/* The tree's library of that name for this architecture. If there are several, takes the last in
 * path order: oneTBB has a build for each compiler, and that one is the newest. */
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
        (void *)bytes_find(out->data, out->size, WRAPPER_MARK, sizeof WRAPPER_MARK);
    /* The header may be absent: its package is skipped on a machine that has the headers
     * already. */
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

/* "@NAME@" stands for the version of that package; "@root@" for the root, as it is written between
 * YAML's single quotes; and "@from@" for the path of each file that matches, in double quotes. */
static const char *filled_in(const struct receipt *receipt, const struct derived *derived)
{
    struct strings paths = {0};
    LIST_EACH (const struct tree_file, file, &receipt->files)
        if (str_glob(derived->from, file->path))
            list_add(&paths, str_format("\"%s\"", path_join(receipt->tree, file->path)));
    str_sort(&paths);
    const char *text = str_replace(derived->text, "@from@", str_join(&paths, " "));
    LIST_EACH (const struct package, package, &receipt->release.packages)
        text = str_replace(text, str_format("@%s@", package->name), package->version);
    return str_replace(text, "@root@", str_replace(receipt->root, "'", "''"));
}

/* Nothing in a staging folder is in use, so write there directly. In an installed tree, replace the
 * file atomically, and only if it differs. */
static bool put_patched(struct writer writer, const struct receipt *receipt,
                        const struct derived *derived, const char *folder, const char *source,
                        struct err *e)
{
    const char *path = path_join(folder, derived->to), *scratch = NULL;
    if (!str_equal(folder, receipt->tree) && fs_kind(path) == FS_MISSING)
        return patch_write(receipt, derived, path_join(folder, source), path, e);
    if (!fs_make_scratch(&scratch, e))
        return false;
    const char *copy = path_join(scratch, path_name(path));
    bool ok = patch_write(receipt, derived, path_join(folder, source), copy, e) &&
              writer_copy(writer, copy, path, e);
    fs_drop_scratch(scratch);
    return ok;
}

static bool put(struct writer writer, const struct receipt *receipt, const struct derived *derived,
                const char *folder, const char *source, struct err *e)
{
    const char *path = path_join(folder, derived->to);
    struct buf content = {0};
    bool ok = true;
    switch (derived->kind) {
    case DERIVED_PATCH:
        return put_patched(writer, receipt, derived, folder, source, e);
    case DERIVED_LINK:
        return writer_link(writer, path, derived->text, e);
    case DERIVED_TEXT:
        return writer_write_text(writer, path, filled_in(receipt, derived), e);
    case DERIVED_IMPORT_LIBRARY:
        return writer_write(writer, path, import_library, import_library_size, e);
    case DERIVED_LEVEL_ZERO_DRIVER:
        if (level_zero_image_size)
            return writer_write(writer, path, level_zero_image, level_zero_image_size, e);
        err_set(e, ERR_USAGE, "this ocl-setup was built without its Level Zero driver");
        return err_fix(e,
                       "use a released binary, or build with Level Zero's headers 1.20 or newer");
    case DERIVED_SHIM:
        ok = make_shim(receipt, derived, folder, source, &content, e);
        break;
    case DERIVED_WRAPPER:
        ok = make_wrapper(receipt, derived, source, &content, e);
        break;
    }
    ok = ok && writer_write(writer, path, content.data, content.size, e);
    buf_release(&content);
    return ok;
}

bool derive_files(struct writer writer, const struct receipt *receipt, const char *folder,
                  struct err *e)
{
    LIST_EACH (const struct derived, derived, &receipt->release.derived) {
        const char *source = receipt_find_unpacked(receipt, derived->from);
        if (source && !put(writer, receipt, derived, folder, source, e))
            return false;
    }
    if (receipt->release.addon)
        return writer_write_text(writer, path_join(folder, ADDON_MARK), "", e);
    const char *vendors = path_join(folder, path_name(receipt_vendors(receipt)));
    return writer_write_text(writer, path_join(vendors, icd_file_name(receipt->release.runtime)),
                             str_format("%s\n", sys_native_path(receipt_library(receipt))), e);
}

bool derive_is_outdated(const struct receipt *receipt)
{
    bool outdated = false;
    LIST_EACH (const struct derived, derived, &receipt->release.derived) {
        struct fs_view view = {0};
        if (derived->kind == DERIVED_WRAPPER &&
            fs_map(path_join(receipt->tree, derived->to), &view))
            outdated |= !bytes_find(view.data, view.size, WRAPPER_MARK, sizeof WRAPPER_MARK);
        fs_unmap(&view);
    }
    return outdated;
}

bool derive_is_current(const struct receipt *receipt)
{
    if (derive_is_outdated(receipt))
        return false;
    LIST_EACH (const struct derived, derived, &receipt->release.derived) {
        const char *source = receipt_find_unpacked(receipt, derived->from);
        uint64_t size = fs_size(path_join(receipt->tree, derived->to));
        /* A patched copy has the size of its original, unless it was signed again. */
        if (source && (!size || (derived->kind == DERIVED_PATCH && !sys_target()->signs_libraries &&
                                 size != fs_size(path_join(receipt->tree, source)))))
            return false;
    }
    /* The .icd file is written last and holds the tree's path, so it shows an unfinished or moved
     * tree. */
    const char *icd = path_join(receipt_vendors(receipt), icd_file_name(receipt->release.runtime));
    return str_equal(fs_read_text(icd),
                     str_format("%s\n", sys_native_path(receipt_library(receipt))));
}
