/* Makes the Level Zero loader's names resolvable. */
#include "plan/root_files.h"

#include "base/path.h"
#include "plan/level_zero.h"
#include "plan/variables.h"

/* A name that the loader's own folder lacks gets a link in a folder of ours. */
static struct strings missing_names(const struct machine *machine, const struct wiring *wiring)
{
    const char *loader = wiring->level_zero_loader, *alias = machine->target->level_zero_alias;
    const char *names[] = {wiring->level_zero_name, alias};
    struct strings missing = {0};
    for (size_t i = 0; loader && i < COUNT(names); i++) {
        bool in_our_tree = str_equal(names[i], alias) && wiring_level_zero(wiring);
        if (names[i] && path_is_plain_name(names[i]) && !in_our_tree &&
            !str_equal(names[i], path_name(loader)) &&
            !str_listed(&machine->level_zero_files, path_join(path_parent(loader), names[i])))
            str_list_once(&missing, names[i]);
    }
    return missing;
}

void root_files_level_zero(const struct machine *machine, const struct wiring *wiring,
                           const struct wired *main_driver, const struct root *to,
                           struct root_files *out)
{
    const struct target *target = machine->target;
    const char *folder = path_join(to->path, LEVEL_ZERO_FOLDER),
               *loader = wiring->level_zero_loader;
    struct strings missing = missing_names(machine, wiring);
    LIST_EACH (const char, name, &to->level_zero_names)
        if (!str_listed(&missing, name))
            change_add(&out->changes, CHANGE_REMOVE, path_join(folder, name), NULL);
    if (to->level_zero_names.count && !missing.count)
        change_add(&out->changes, CHANGE_REMOVE_IF_EMPTY, folder, NULL);
    LIST_EACH (const char, name, &missing)
        change_add(&out->changes, target->symbolic_links ? CHANGE_LINK : CHANGE_COPY,
                   path_join(folder, name), loader)
            ->in_effect = str_listed(&to->level_zero_names, name) &&
                          (!target->symbolic_links || str_listed(&to->level_zero_links, loader));
    if (!loader)
        return;
    if (wiring_level_zero(wiring))
        variables_append(machine, &out->variables, target->library_variable, path_parent(loader));
    if (missing.count)
        variables_append(machine, &out->variables, target->library_variable, folder);
    const struct wired *device = wiring_find(wiring, LEVEL_ZERO_DEVICE);
    if (device)
        level_zero_add_device(machine, &out->variables, device, main_driver);
    else
        level_zero_name_loader(machine, &out->variables, loader, to->path);
}
