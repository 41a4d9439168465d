/* One runtime or add-on that a command wants, and what it takes to have its tree in a root.
 * resolve/ works that out. */
#ifndef PLAN_TREE_H
#define PLAN_TREE_H

#include "base/path.h"
#include "catalog/catalog.h"
#include "fetch/find/fetcher.h"
#include "like/layer.h"
#include "store/receipt.h"

/* A file that we generate for a driver that someone else installed. */
struct made_file {
    const char *path, *data;
    size_t size;
};
LIST_TYPE(made_file_list, const struct made_file);

struct tree {
    const struct runtime *runtime;
    enum {
        TREE_INSTALLED,
        TREE_MOVED,   /* installed, but its derived files must be made again */
        TREE_OFFERED, /* `offer` says how to get it */
        TREE_FOUND,   /* someone else's driver, which needs only `made` */
    } source;
    struct receipt receipt; /* until it is unpacked, its files are those that can be foreseen */
    struct offer offer;
    bool replaces_a_build; /* the root has this version already, from other packages */
    struct made_file_list made;
    const char *real_library;  /* for a found driver, the file that its path leads to */
    const char *brought_by;    /* as in struct wired */
    const struct layer *layer; /* what loaders get in place of its driver, or NULL */
    struct tree *simulator;    /* the simulator on which its layer replays launches, or NULL */
};
LIST_TYPE(tree_list, struct tree);

static inline struct strings tree_names(const struct tree_list *trees)
{
    struct strings names = {0};
    LIST_EACH (const struct tree, tree, trees)
        list_add(&names, tree->runtime->name);
    return names;
}

/* The folder of an add-on's compilers, or NULL. */
static inline const char *tree_programs(const struct tree *tree)
{
    const char *compiler = tree->runtime->cxx_compiler;
    return compiler ? path_parent(path_join(tree->receipt.tree, compiler)) : NULL;
}

#endif
