/* Trees in a root: staging, publishing, verifying and removing them. Hold the root's lock. */
#ifndef STORE_STORE_H
#define STORE_STORE_H

#include "os/writer.h"
#include "store/receipt.h"

struct store {
    const char *root;
    struct writer writer;
};

/* Makes the stage: an empty folder, beside the tree's final path, in which the tree is built. */
bool store_stage(const struct store *store, const struct receipt *receipt, const char **stage,
                 struct err *e);

/* Whether the root has a tree of this version that was made from other packages. */
bool store_holds_another_build(const struct receipt *wanted);

/* Completes the staged tree and puts it in place. Call it only when every digest has matched. */
bool store_publish(const struct store *store, const struct receipt *receipt, const char *stage,
                   struct err *e);

/* The first file that is missing or differs, or NULL. Without `rehash` it compares only sizes and
 * link targets. With it, it also checks digests and execute bits, and looks for files that do not
 * belong. */
const char *store_damage(const struct receipt *receipt, bool rehash);

/* Removes a receipt and its tree, even if the receipt cannot be read. */
bool store_remove(const struct store *store, const char *id, struct err *e);
/* Removes what a failed or killed run left behind, and the folders that are now empty. */
bool store_sweep(const struct store *store, struct err *e);
bool store_has_leftovers(const char *root);

#endif
