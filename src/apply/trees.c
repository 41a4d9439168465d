#include "apply/trees.h"

#include "base/path.h"
#include "fetch/get/collect.h"
#include "os/fs.h"
#include "os/interrupt.h"
#include "unpack/unpack.h"

#include <string.h>

static bool unpack_sink(void *unpacker, const struct package *package, const struct span *span,
                        struct stream *bytes, struct err *e)
{
    return package->spans.count ? unpack_pinned_wheel(unpacker, package, span, bytes, e)
                                : unpack_package(unpacker, package, bytes, e);
}

static int by_path(const void *a, const void *b)
{
    return strcmp((*(const struct tree_file *const *)a)->path,
                  (*(const struct tree_file *const *)b)->path);
}

static bool unpack_into(struct fetcher *fetcher, struct tree *tree, const char *stage,
                        struct err *e)
{
    struct receipt *receipt = &tree->receipt;
    struct unpacker unpacker = {.folder = stage};
    if (!collect_offer(fetcher, &tree->offer, true, unpack_sink, &unpacker, e) ||
        !unpack_finish(&unpacker, e))
        return false;
    receipt->files = unpacker.files;
    list_sort(&receipt->files, by_path);
    if (receipt_find(receipt, receipt->release.library))
        return true;
    if (receipt->release.origin == ORIGIN_APT) {
        err_set(e, ERR_USAGE, "this distribution builds its packages without %s",
                receipt->release.runtime);
        return err_fix(e, "use a newer release of the distribution, or another runtime");
    }
    const char *archives = tree->runtime->archive.description;
    err_set(e, ERR_USAGE, "the packages hold no %s driver", receipt->release.runtime);
    return archives && err_fix(e, "with --url, give %s, for this system", archives);
}

static bool write_into(const struct tree *tree, const char *stage, struct err *e)
{
    LIST_EACH (const struct made_file, file, &tree->made)
        if (!writer_write((struct writer){0}, path_join(stage, file->path), file->data, file->size,
                          e))
            return false;
    return true;
}

/* Publishes the stage if it was `filled`, or else removes it. Then releases the caller's hold on
 * interrupts. */
static bool finish(const struct store *store, const struct tree *tree, const char *stage,
                   bool filled, struct err *e)
{
    bool ok = filled && store_publish(store, &tree->receipt, stage, e);
    if (!ok)
        store_sweep(store, &(struct err){0});
    interrupt_release();
    return ok;
}

bool trees_unpack(struct fetcher *fetcher, const struct store *store, struct tree *tree,
                  struct err *e)
{
    const char *stage = NULL;
    offer_announce(&tree->offer, fetcher->network.events);
    interrupt_hold();
    bool filled =
        store_stage(store, &tree->receipt, &stage, e) && unpack_into(fetcher, tree, stage, e);
    return finish(store, tree, stage, filled, e);
}

bool trees_adopt(const struct store *store, const struct tree *tree, struct err *e)
{
    const char *stage = NULL;
    interrupt_hold();
    bool filled = store_stage(store, &tree->receipt, &stage, e) && write_into(tree, stage, e);
    return finish(store, tree, stage, filled, e);
}

static const char *partial_path(const char *folder, const struct package *package)
{
    return path_join(folder, str_format(".%s.part", package->file));
}

static bool save_sink(void *folder, const struct package *package, const struct span *span,
                      struct stream *bytes, struct err *e)
{
    (void)span;
    struct fs_output file;
    const char *path = partial_path(folder, package);
    if (!fs_remove_tree(path, e) || !fs_create(path, false, &file, e))
        return false;
    return fs_finish(&file, fs_put_stream(&file, bytes, e), e);
}

bool trees_download(struct fetcher *fetcher, const struct offer *offer, const char *folder,
                    struct err *e)
{
    struct offer missing = *offer;
    missing.downloads = (struct download_list){0};
    LIST_EACH (struct download, download, &offer->downloads)
        if (!download_is_saved(folder, download->package))
            list_add(&missing.downloads, download);
    if (!missing.downloads.count)
        return true;
    interrupt_hold();
    offer_announce(&missing, fetcher->network.events);
    bool ok = collect_offer(fetcher, &missing, false, save_sink, (void *)folder, e);
    LIST_EACH (const struct download, download, &missing.downloads) {
        const char *partial = partial_path(folder, download->package);
        ok = ok && fs_rename(partial, path_join(folder, download->package->file), e);
        fs_remove_tree(partial, &(struct err){0});
    }
    interrupt_release();
    return ok;
}
