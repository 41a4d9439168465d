#include "store/store.h"

#include "base/path.h"
#include "os/fs.h"
#include "os/sha256.h"
#include "os/sys.h"
#include "store/derive.h"

#include <string.h>

#define STAGE_PREFIX ".stage-"
#define NOTE_PREFIX ".diverted-"

enum { LOCK_TRIES = 5 };

bool store_lock(struct actor actor, const char *folder, struct events *events, struct err *e)
{
    /* An uninstall that holds the lock may remove the folder. */
    for (int tries = 0; tries < LOCK_TRIES && actor_make_folders(actor, folder, e); tries++) {
        if (fs_lock(folder, false, e))
            return true;
        if (e->kind != ERR_NONE)
            continue;
        say_step(events, "Waiting for another ocl-setup that is using %s", folder);
        if (fs_lock(folder, true, e))
            return true;
    }
    return false;
}

static const char *beside(const char *tree, const char *prefix)
{
    return path_join(path_parent(tree), str_format("%s%s", prefix, path_name(tree)));
}

/* A file in the root that names a diverted tree while it changes, so that a sweep can find it. */
static const char *note_for(const struct store *store, const char *id)
{
    return beside(receipt_usual_tree(store->root, id), NOTE_PREFIX);
}

bool store_stage(const struct store *store, const struct receipt *receipt, const char **stage,
                 struct err *e)
{
    *stage = beside(receipt->tree, STAGE_PREFIX);
    return (!receipt->diverted ||
            actor_write_text(store->actor, note_for(store, release_id(&receipt->release)),
                             receipt->tree, e)) &&
           actor_lend(store->actor, *stage, e);
}

bool store_publish(const struct store *store, const struct receipt *receipt, const char *stage,
                   struct err *e)
{
    const char *id = release_id(&receipt->release), *path = receipt_path(store->root, id);
    const char *text = receipt_text(receipt);
    /* A repair keeps its receipt, so a kill cannot leave a wired tree to the next sweep. */
    return derive_files((struct actor){0}, receipt, stage, e) &&
           (fs_has_content(path, text, strlen(text)) || actor_remove(store->actor, path, e)) &&
           actor_adopt(store->actor, stage, receipt->tree, e) &&
           actor_write_text(store->actor, path, text, e) &&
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
    return str_equal(path, ADDON_MARK) ||
           str_equal(path_join(receipt->tree, path),
                     path_join(receipt_vendors(receipt), icd_file_name(receipt->release.runtime)));
}

/* A library that nobody unpacked could be loaded in place of the machine's. */
static const char *find_stranger(const struct receipt *receipt, const char *folder)
{
    struct list names = fs_list(path_join(receipt->tree, folder));
    LIST_EACH (const char, name, &names) {
        const char *path = *folder ? path_join(folder, name) : name;
        if (fs_kind(path_join(receipt->tree, path)) == FS_FOLDER
                ? (path = find_stranger(receipt, path)) != NULL
                : !is_accounted_for(receipt, path))
            return path;
    }
    return NULL;
}

static bool has_lost_its_mode(const char *path)
{
    struct fs_view view = {0};
    bool lost = sys_is("linux") && !(fs_mode(path) & 0100) && fs_map(path, &view) &&
                view.size >= 4 && memcmp(view.data, "\177ELF", 4) == 0;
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
    return rehash ? find_stranger(receipt, "") : NULL;
}

bool store_remove(const struct store *store, const char *id, struct err *e)
{
    struct receipt receipt;
    bool diverted = receipt_read(store->root, id, &receipt, &(struct err){0}) && receipt.diverted;
    /* The tree first: Windows will not move one that is in use, and nothing is lost then. */
    return (!diverted || (actor_write_text(store->actor, note_for(store, id), receipt.tree, e) &&
                          actor_retire(store->actor, receipt.tree, e))) &&
           actor_retire(store->actor, receipt_usual_tree(store->root, id), e) &&
           actor_remove(store->actor, receipt_path(store->root, id), e);
}

static bool sweep_diverted(const struct store *store, const char *id, struct err *e)
{
    const char *tree = fs_read_text(note_for(store, id));
    if (!tree || !receipt_may_divert_to(id, tree))
        return true;
    return actor_remove(store->actor, beside(tree, STAGE_PREFIX), e) &&
           actor_remove(store->actor, beside(tree, FS_RETIRED), e) &&
           (fs_kind(receipt_path(store->root, id)) != FS_MISSING ||
            actor_retire(store->actor, tree, e)) &&
           actor_remove_if_empty(store->actor, path_parent(tree), e);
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
    struct list names = fs_list(trees);
    LIST_EACH (const char, name, &names) {
        const char *path = path_join(trees, name);
        bool note = str_starts(name, NOTE_PREFIX), ok = true;
        if (is_leftover(name))
            ok = (!note || sweep_diverted(store, name + strlen(NOTE_PREFIX), e)) &&
                 actor_remove(store->actor, path, e);
        else if (is_orphan(store->root, name))
            ok = actor_retire(store->actor, path, e);
        if (!ok)
            return false;
    }
    return actor_remove_if_empty(store->actor, trees, e);
}

bool store_sweep(const struct store *store, struct err *e)
{
    const char *receipts = path_join(store->root, "receipts");
    struct list names = fs_list(receipts);
    LIST_EACH (const char, name, &names)
        if (str_glob("*.json.*.new", name) &&
            !actor_remove(store->actor, path_join(receipts, name), e))
            return false;
    return sweep_trees(store, path_join(store->root, "runtimes"), e) &&
           actor_remove_if_empty(store->actor, receipts, e);
}

static bool is_empty_folder(const char *path)
{
    return fs_kind(path) == FS_FOLDER && fs_can_write(path) && !fs_list(path).count;
}

bool store_has_leftovers(const char *root)
{
    const char *trees = path_join(root, "runtimes");
    struct list names = fs_list(trees);
    LIST_EACH (const char, name, &names)
        if (is_leftover(name) || is_orphan(root, name))
            return true;
    return is_empty_folder(trees) || is_empty_folder(path_join(root, "receipts"));
}
