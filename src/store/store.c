#include "store/store.h"

#include "base/path.h"
#include "like/layer.h"
#include "os/fs.h"
#include "os/sha256.h"
#include "os/sys.h"
#include "store/derive.h"

#include <string.h>

#define STAGE_PREFIX ".stage-"
#define NOTE_PREFIX ".diverted-"

static const char *beside(const char *tree, const char *prefix)
{
    return path_join(path_parent(tree), str_format("%s%s", prefix, path_name(tree)));
}

/* The path of a note in the root that names a diverted tree while that tree is being changed. After
 * a kill, store_sweep finds the tree through the note. */
static const char *note_for(const struct store *store, const char *id)
{
    return beside(receipt_usual_tree(store->root, id), NOTE_PREFIX);
}

bool store_stage(const struct store *store, const struct receipt *receipt, const char **stage,
                 struct err *e)
{
    *stage = beside(receipt->tree, STAGE_PREFIX);
    return (!receipt->diverted ||
            writer_write_text(store->writer, note_for(store, release_id(&receipt->release)),
                              receipt->tree, e)) &&
           writer_make_stage(store->writer, *stage, e);
}

bool store_holds_another_build(const struct receipt *wanted)
{
    const char *id = release_id(&wanted->release);
    struct receipt old;
    return receipt_read(wanted->root, id, &old, &(struct err){0}) &&
           fs_kind(old.tree) == FS_FOLDER && !release_within(&old.release, &wanted->release);
}

/* Copies the tree's layers into the stage. The wiring may point to one, so a repair must not remove
 * it even for a moment. */
static bool keep_layers(const char *tree, const char *stage, struct err *e)
{
    struct strings digests = fs_list(path_join(tree, LAYERS_FOLDER));
    LIST_EACH (const char, digest, &digests) {
        const char *folder = path_join(LAYERS_FOLDER, digest);
        struct strings names = fs_list(path_join(tree, folder));
        LIST_EACH (const char, name, &names) {
            const char *file = path_join(folder, name);
            bool is_program = fs_mode(path_join(tree, file)) & 0100;
            if (str_starts(name, LAYER_MARK "-") && fs_kind(path_join(tree, file)) == FS_FILE &&
                !(fs_make_folders(path_join(stage, folder), e) &&
                  fs_copy(path_join(tree, file), path_join(stage, file), is_program, e)))
                return false;
        }
    }
    return true;
}

/* A repair replaces only the files that differ. Intel's runtime finds its own files through the
 * path of its loaded library, so if we swapped the whole tree, a running program would find none of
 * them. */
bool store_publish(const struct store *store, const struct receipt *receipt, const char *stage,
                   struct err *e)
{
    const char *path = receipt_path(store->root, release_id(&receipt->release));
    bool repair = fs_kind(receipt->tree) == FS_FOLDER && fs_kind(path) != FS_MISSING &&
                  !store_holds_another_build(receipt);
    if (!derive_files((struct writer){0}, receipt, stage, e) ||
        (repair && !keep_layers(receipt->tree, stage, e)))
        return false;
    /* A repair keeps the receipt throughout. Otherwise a kill would leave a wired tree with no
     * receipt, and the next store_sweep would remove it. */
    bool placed = repair ? writer_update_from_stage(store->writer, stage, receipt->tree, e)
                         : writer_remove(store->writer, path, e) &&
                               writer_publish_stage(store->writer, stage, receipt->tree, e);
    return placed && writer_write_text(store->writer, path, receipt_text(receipt), e) &&
           (!receipt->diverted || store_sweep(store, e));
}

static bool is_accounted_for(const struct receipt *receipt, const char *path)
{
    LIST_EACH (const struct tree_file, file, &receipt->files)
        if (str_equal(file->path, path))
            return true;
    LIST_EACH (const struct derived, derived, &receipt->release.derived)
        if (str_equal(derived->to, path))
            return true;
    return str_equal(path, ADDON_MARK) || str_glob(LAYERS_FOLDER "/*/" LAYER_MARK "-*", path) ||
           str_equal(path_join(receipt->tree, path),
                     path_join(receipt_vendors(receipt), icd_file_name(receipt->release.runtime)));
}

/* Finds a file that the receipt does not list. A stray library in the tree could be loaded instead
 * of the machine's. */
static const char *find_unknown_file(const struct receipt *receipt, const char *folder)
{
    struct strings names = fs_list(path_join(receipt->tree, folder));
    LIST_EACH (const char, name, &names) {
        const char *path = *folder ? path_join(folder, name) : name;
        if (fs_kind(path_join(receipt->tree, path)) == FS_FOLDER
                ? (path = find_unknown_file(receipt, path)) != NULL
                : !is_accounted_for(receipt, path))
            return path;
    }
    return NULL;
}

static bool has_lost_its_mode(const char *path)
{
    struct fs_view view = {0};
    bool lost = sys_target()->library_format == LIBRARY_ELF && !(fs_mode(path) & 0100) &&
                fs_map(path, &view) && view.size >= 4 && memcmp(view.data, "\177ELF", 4) == 0;
    fs_unmap(&view);
    return lost;
}

const char *store_damage(const struct receipt *receipt, bool rehash)
{
    if (receipt->release.found && fs_kind_followed(receipt->release.found) != FS_FILE)
        return path_name(receipt->release.found);
    LIST_EACH (const struct tree_file, file, &receipt->files) {
        const char *path = path_join(receipt->tree, file->path), *digest = file->sha256;
        bool intact = file->link ? str_equal(fs_link_target(path), file->link)
                                 : fs_kind(path) == FS_FILE && fs_size(path) == file->size;
        if (intact && rehash && !file->link)
            intact = !has_lost_its_mode(path) && sha256_of_file(path, &digest, &(struct err){0});
        if (!intact || !str_equal(digest, file->sha256))
            return file->path;
    }
    return rehash ? find_unknown_file(receipt, "") : NULL;
}

bool store_remove(const struct store *store, const char *id, struct err *e)
{
    struct receipt receipt;
    bool diverted = receipt_read(store->root, id, &receipt, &(struct err){0}) && receipt.diverted;
    /* Remove the tree before its receipt. Windows refuses to move a tree that is in use, and the
     * install is then still complete. */
    return (!diverted || (writer_write_text(store->writer, note_for(store, id), receipt.tree, e) &&
                          writer_retire(store->writer, receipt.tree, e))) &&
           writer_retire(store->writer, receipt_usual_tree(store->root, id), e) &&
           writer_remove(store->writer, receipt_path(store->root, id), e);
}

static bool sweep_diverted(const struct store *store, const char *id, struct err *e)
{
    const char *tree = fs_read_text(note_for(store, id));
    if (!tree || !receipt_may_divert_to(id, tree))
        return true;
    return writer_remove(store->writer, beside(tree, STAGE_PREFIX), e) &&
           writer_remove(store->writer, beside(tree, FS_RETIRED), e) &&
           (fs_kind(receipt_path(store->root, id)) != FS_MISSING ||
            writer_retire(store->writer, tree, e)) &&
           writer_remove_if_empty(store->writer, path_parent(tree), e);
}

static bool is_leftover(const char *name)
{
    return str_starts(name, NOTE_PREFIX) || str_starts(name, STAGE_PREFIX) ||
           str_starts(name, FS_RETIRED);
}

static bool is_orphan(const char *root, const char *id)
{
    return fs_kind(receipt_path(root, id)) == FS_MISSING &&
           is_runtime_tree(receipt_usual_tree(root, id));
}

static bool sweep_trees(const struct store *store, const char *trees, struct err *e)
{
    struct strings names = fs_list(trees);
    LIST_EACH (const char, name, &names) {
        const char *path = path_join(trees, name);
        bool note = str_starts(name, NOTE_PREFIX), ok = true;
        if (is_leftover(name))
            ok = (!note || sweep_diverted(store, name + strlen(NOTE_PREFIX), e)) &&
                 writer_remove(store->writer, path, e);
        else if (is_orphan(store->root, name))
            ok = writer_retire(store->writer, path, e);
        if (!ok)
            return false;
    }
    return writer_remove_if_empty(store->writer, trees, e);
}

bool store_sweep(const struct store *store, struct err *e)
{
    const char *receipts = path_join(store->root, "receipts");
    struct strings names = fs_list(receipts);
    LIST_EACH (const char, name, &names)
        if (str_glob("*.json.*.new", name) &&
            !writer_remove(store->writer, path_join(receipts, name), e))
            return false;
    return sweep_trees(store, path_join(store->root, "runtimes"), e) &&
           writer_remove_if_empty(store->writer, receipts, e);
}

static bool is_empty_folder(const char *path)
{
    return fs_kind(path) == FS_FOLDER && fs_can_write(path) && !fs_list(path).count;
}

bool store_has_leftovers(const char *root)
{
    const char *trees = path_join(root, "runtimes");
    struct strings names = fs_list(trees);
    LIST_EACH (const char, name, &names)
        if (is_leftover(name) || is_orphan(root, name))
            return true;
    return is_empty_folder(trees) || is_empty_folder(path_join(root, "receipts"));
}
