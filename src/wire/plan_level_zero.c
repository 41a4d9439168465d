/* Makes the Level Zero loader's names resolvable. */
#include "wire/planners.h"

#include "base/path.h"
#include "host/libraries.h"
#include "host/oneapi.h"
#include "os/fs.h"
#include "os/sys.h"
#include "wire/variables.h"

#include <string.h>

const char *plan_level_zero_folder(const char *root)
{
    return path_join(root, "level-zero");
}

/* A name that the loader's own folder lacks gets a link in a folder of ours. */
static struct strings missing_names(const struct wiring *wiring)
{
    const char *loader = wiring->level_zero_loader;
    const char *names[] = {wiring->level_zero_name, sys_target()->level_zero_alias};
    struct strings missing = {0};
    for (size_t i = 0; loader && i < COUNT(names); i++) {
        /* An add-on's tree has the alias, or in a dry run would have. */
        bool ours = i == 1 && wiring_driver(wiring, "level-zero");
        if (names[i] && path_is_plain_name(names[i]) && !ours &&
            !str_equal(names[i], path_name(loader)) &&
            fs_kind_followed(path_join(path_parent(loader), names[i])) != FS_FILE)
            str_list_once(&missing, names[i]);
    }
    return missing;
}

void plan_level_zero(const char *root, const struct wiring *wiring, struct change_list *changes,
                     struct strings *variables)
{
    const char *folder = plan_level_zero_folder(root), *loader = wiring->level_zero_loader;
    struct strings missing = missing_names(wiring), present = fs_list(folder);
    LIST_EACH (const char, name, &present)
        if (!str_listed(&missing, name))
            plan_add(changes, CHANGE_REMOVE, path_join(folder, name), NULL);
    if (present.count && !missing.count)
        plan_add(changes, CHANGE_REMOVE_IF_EMPTY, folder, NULL);
    LIST_EACH (const char, name, &missing)
        plan_add(changes, sys_target()->symbolic_links ? CHANGE_LINK : CHANGE_COPY,
                 path_join(folder, name), loader);
    if (!loader)
        return;
    if (wiring_driver(wiring, "level-zero"))
        variables_append(variables, sys_target()->library_variable, path_parent(loader));
    if (missing.count)
        variables_append(variables, sys_target()->library_variable, folder);
    /* The loader that newer adapters link statically opens the real one there. */
    const char *own = sys_env("ZEL_LIBRARY_PATH");
    if (!own || path_within(own, root) || str_equal(own, sys_native_path(path_parent(loader))))
        list_add(variables,
                 str_format("ZEL_LIBRARY_PATH=%s", sys_native_path(path_parent(loader))));
}
