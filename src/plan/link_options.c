#include "plan/link_options.h"

#include "base/path.h"
#include "plan/plan.h"

static const struct wired *compiler_among(const struct wired_list *addons)
{
    LIST_EACH (const struct wired, addon, addons)
        if (addon->traits && addon->traits->options_variables.count)
            return addon;
    return NULL;
}

static bool is_linked(const struct wired *addon)
{
    return addon->traits && addon->traits->for_compiler.link_folder;
}

static bool any_is_linked(const struct wired_list *addons)
{
    LIST_EACH (const struct wired, addon, addons)
        if (is_linked(addon))
            return true;
    return false;
}

/* In a Clang configuration file, "$" marks an option that is used only for linking. */
static const char *run_path(const struct wired *addon)
{
    return str_format("$-Xlinker $-rpath $-Xlinker \"$%s/lib\"", wired_tree(addon));
}

/* -L puts a library before the machine's own. Our file replaces the compiler's own file, so it must
 * give the compiler's run path too. That path comes last: a library may bundle one of the
 * compiler's libraries and open it by path, and the process must not load both copies. */
static const char *options_for(const struct wired_list *addons)
{
    struct strings lines = {0};
    LIST_EACH (const struct wired, addon, addons) {
        if (!is_linked(addon))
            continue;
        const char *folder = path_join(wired_tree(addon), addon->traits->for_compiler.link_folder);
        list_add(&lines, str_format("\"-L%s\" %s", folder, run_path(addon)));
    }
    list_add(&lines, run_path(compiler_among(addons)));
    return str_format("%s\n", str_join(&lines, "\n"));
}

static struct change *add_file(const struct machine *machine, const struct wired_list *addons,
                               const char *folder, struct root_files *out)
{
    const char *path = path_join(folder, LINK_OPTIONS_FILE);
    LIST_EACH (const char, name, &compiler_among(addons)->traits->options_variables) {
        const char *own = machine_variable(machine, name);
        if (any_is_linked(addons) && (!own || str_equal(path_name(own), LINK_OPTIONS_FILE)))
            list_add(&out->variables, str_format("%s=%s", name, path));
    }
    struct change *change = change_add(&out->changes, CHANGE_WRITE, path, options_for(addons));
    change->record = true;
    return change;
}

void link_options_add(const struct machine *machine, const struct wired_list *addons,
                      const char *folder, struct root_files *out)
{
    if (compiler_among(addons) && any_is_linked(addons))
        add_file(machine, addons, folder, out);
}

void link_options_in_root(const struct machine *machine, const struct view *view,
                          const struct root *to, struct root_files *out)
{
    const struct wired_list *addons = &view->wiring.addons;
    if (compiler_among(addons) &&
        (any_is_linked(addons) || to->link_options || plan_can_write(machine, to))) {
        struct change *change = add_file(machine, addons, to->path, out);
        change->in_effect = str_equal(change->content, to->link_options);
    } else if (to->link_options) {
        change_add(&out->changes, CHANGE_REMOVE, path_join(to->path, LINK_OPTIONS_FILE), NULL)
            ->record = true;
    }
}
