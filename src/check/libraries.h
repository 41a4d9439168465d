/* The compiler's libraries that builds in an environment get from trees of ours. */
#ifndef CHECK_LIBRARIES_H
#define CHECK_LIBRARIES_H

#include "catalog/catalog.h"

struct library_tree {
    const struct runtime *addon;
    const char *tree;
};
LIST_TYPE(library_tree_list, const struct library_tree);

/* `env` holds changes to our environment. */
struct library_tree_list libraries_in(const struct catalog *catalog, const struct strings *env);

/* The checks of the parts that the tree has, as one text. */
const char *libraries_check_source(const struct library_tree *library);

#endif
