/* The steps that bring packages into a root, or into a folder. */
#ifndef APPLY_TREES_H
#define APPLY_TREES_H

#include "plan/tree.h"
#include "store/store.h"

/* Downloads, unpacks and publishes an offered tree. Its receipt then lists the real files. */
bool trees_unpack(struct fetcher *fetcher, const struct store *store, struct tree *tree,
                  struct err *e);

/* Publishes the tree for a driver that someone else installed (resolve/found.h). */
bool trees_adopt(const struct store *store, const struct tree *tree, struct err *e);

/* Saves those of an offer's packages that the folder lacks. */
bool trees_download(struct fetcher *fetcher, const struct offer *offer, const char *folder,
                    struct err *e);

#endif
