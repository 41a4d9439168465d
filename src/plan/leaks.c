#include "plan/leaks.h"

#include "base/path.h"
#include "os/sha256.h"
#include "plan/plan.h"

/* LeakSanitizer reads one file of suppressions, so ours starts with a copy of the user's. */
void leaks_suppress(const struct machine *machine, const struct strings *patterns,
                    const char *folder, struct root_files *out)
{
    struct leak_options options = leak_options_parse(machine_variable(machine, LEAK_VARIABLE));
    const char *own = machine->leak_suppressions;
    if (!patterns->count || machine->target->registration != REGISTER_ICD_FILES ||
        options.includes || (options.suppressions && !own))
        return;
    const char *text = str_format("%s\nleak:%s\n", own ? own : "", str_join(patterns, "\nleak:"));
    /* Name the files by a digest of their content, since each shell may have its own suppressions.
     * The options file holds the path of the other file, so the digest covers the folder too. */
    const char *stem = str_format("%s/" LEAKS_FOLDER "/%.12s", folder,
                                  sha256_of_text(str_format("%s\n%s", folder, text)));
    const char *list = str_format("%s.supp", stem), *file = str_format("%s.options", stem);
    const char *naming = leak_options_path("suppressions", list);
    if (!naming)
        return;
    change_add(&out->changes, CHANGE_WRITE, list, text)->record = true;
    /* Without print_suppressions=0, each program would end by printing the suppressions that it
     * used. */
    change_add(&out->changes, CHANGE_WRITE, file,
               str_format("%s\n%s", naming, own ? "" : "print_suppressions=0\n"))
        ->record = true;
    list_add(&options.own, leak_options_path("include_if_exists", file));
    list_add(&out->variables, str_format(LEAK_VARIABLE "=%s", str_join(&options.own, ":")));
}

static void remove_all(const struct root *root, struct change_list *changes)
{
    const char *folder = path_join(root->path, LEAKS_FOLDER);
    LIST_EACH (const char, name, &root->leak_files)
        change_add(changes, CHANGE_REMOVE, path_join(folder, name), NULL)->record = true;
    if (root->leak_files.count)
        change_add(changes, CHANGE_REMOVE_IF_EMPTY, folder, NULL)->record = true;
}

void leaks_in_root(const struct machine *machine, const struct view *view, const struct root *to,
                   struct root_files *out)
{
    struct strings patterns = {0};
    LIST_EACH (const struct wired, driver, &view->wiring.drivers) {
        if (!view_main(view) || !driver->traits)
            continue;
        struct strings own = catalog_leaks(driver->traits, driver->version);
        patterns = str_union(&patterns, &own);
    }
    if (!patterns.count) {
        remove_all(to, &out->changes);
        return;
    }
    struct root_files files = {0};
    leaks_suppress(machine, &patterns, to->path, &files);
    LIST_EACH (const struct change, planned, &files.changes) {
        struct change *change = MEM_COPY(planned);
        change->in_effect = str_listed(&to->leak_files, path_name(change->path));
        /* A user who can write nowhere must still get the other variables. */
        if (!change->in_effect && !machine->own_root && !plan_can_write(machine, to))
            return;
        list_add(&out->changes, change);
    }
    list_extend(&out->variables, &files.variables);
}
