/* Finds the SYCL compiler's libraries that we installed, and that an environment's variables
 * name. */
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

/* The source of the checks for those parts of the library that are installed. */
const char *libraries_check_source(const struct library_tree *library);

#endif
