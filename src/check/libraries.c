#include "check/libraries.h"

#include "base/path.h"
#include "os/fs.h"
#include "os/proc.h"
#include "store/receipt.h"

struct library_tree_list libraries_in(const struct catalog *catalog, const struct strings *env)
{
    struct library_tree_list found = {0};
    LIST_EACH (const struct runtime, addon, &catalog->addons) {
        const char *tree =
            is_library(addon) ? proc_variable(env, addon->for_compiler.root_variable) : NULL;
        if (tree && is_runtime_tree(tree))
            list_add(&found, MEM_COPY((&(struct library_tree){addon, tree})));
    }
    return found;
}

const char *libraries_check_source(const struct library_tree *library)
{
    struct strings texts = {0};
    JSON_EACH (check, library->addon->for_compiler.checks)
        if (fs_kind(path_join(library->tree, check->string)) != FS_MISSING)
            list_add(&texts, check->valuestring);
    return str_join(&texts, "\n");
}
