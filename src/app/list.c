#include "app/list.h"

bool app_list(const struct app *app, struct listed_tree_list *out, struct err *e)
{
    const struct state state = app_begin(app, (struct state_query){.contents = true}, false).state;
    if (!state_is_readable(&state, e))
        return false;
    LIST_EACH (const struct root, root, &state.roots) {
        LIST_EACH (const struct installed, tree, &root->installed) {
            if (tree->problem.kind)
                say_warning(app->events, "%s", tree->problem.message);
            else
                list_add(out, MEM_COPY((&(struct listed_tree){
                                  &tree->receipt, view_scope(&state, &tree->receipt)})));
        }
    }
    return true;
}
