#include "store/store.h"

#include "base/path.h"
#include "os/fs.h"
#include "os/sha256.h"
#include "store/derive.h"

#define STAGE_PREFIX ".stage-"

bool store_lock(struct actor actor, const char *folder, struct events *events, struct err *e)
{
    if (!actor_make_folders(actor, folder, e))
        return false;
    if (fs_lock(folder, false, e))
        return true;
    if (e->kind != ERR_NONE)
        return false;
    say_step(events, "Waiting for another ocl-setup that is using %s", folder);
    return fs_lock(folder, true, e);
}

static const char *stage_for(const char *tree)
{
    return path_join(path_parent(tree), str_format(STAGE_PREFIX "%s", path_name(tree)));
}

bool store_stage(struct actor actor, const struct receipt *receipt, const char **stage,
                 struct err *e)
{
    *stage = stage_for(receipt->tree);
    return actor_lend(actor, *stage, e);
}

void store_discard(struct actor actor, const char *stage)
{
    struct err ignored = {0};
    actor_remove(actor, stage, &ignored);
    actor_remove_if_empty(actor, path_parent(stage), &ignored);
}

bool store_publish(struct actor actor, const struct receipt *receipt, const char *stage,
                   struct err *e)
{
    const char *path = receipt_path(receipt->root, release_id(&receipt->release));
    return derive_files((struct actor){0}, receipt, stage, e) && actor_remove(actor, path, e) &&
           actor_remove(actor, receipt->tree, e) && actor_adopt(actor, stage, receipt->tree, e) &&
           actor_write_text(actor, path, receipt_text(receipt), e);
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
            intact = sha256_of_file(path, &digest, &(struct err){0});
        if (!intact || !str_equal(digest, file->sha256))
            return file->path;
    }
    return NULL;
}

bool store_remove(const struct store *store, const char *id, struct err *e)
{
    struct receipt receipt;
    bool diverted = receipt_read(store->root, id, &receipt, &(struct err){0}) && receipt.diverted;
    if (!actor_remove(store->actor, receipt_path(store->root, id), e) ||
        !actor_remove(store->actor, receipt_usual_tree(store->root, id), e))
        return false;
    return !diverted || (actor_remove(store->actor, receipt.tree, e) &&
                         actor_remove_if_empty(store->actor, path_parent(receipt.tree), e));
}

bool store_sweep(const struct store *store, struct err *e)
{
    const char *trees = path_join(store->root, "runtimes");
    struct list names = fs_list(trees);
    LIST_EACH (const char, name, &names) {
        const char *path = path_join(trees, name);
        bool orphan =
            fs_kind(receipt_path(store->root, name)) == FS_MISSING && is_runtime_tree(path);
        if ((orphan || str_starts(name, STAGE_PREFIX)) && !actor_remove(store->actor, path, e))
            return false;
    }
    return actor_remove_if_empty(store->actor, trees, e) &&
           actor_remove_if_empty(store->actor, path_join(store->root, "receipts"), e);
}
