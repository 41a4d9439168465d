#include "app/env.h"

#include "app/rewire.h"
#include "base/path.h"
#include "os/fs.h"
#include "wire/repairs.h"

bool app_env(struct app *app, struct strings *variables, struct err *e)
{
    struct store store = {0};
    struct wirings now;
    if (!app_wired_root(app, &store.root, &now.root, e))
        return false;
    struct strings roots = app_roots(app);
    LIST_EACH (const char, root, &roots) {
        struct strings repairs = repairs_variables(&app->catalog, root);
        list_extend(variables, &repairs);
    }
    if (!store.root) {
        if (!variables->count)
            say_warning(app->events, "no runtime is wired; run `ocl-setup install` first");
        return true;
    }
    store.writer = app_writer(app, store.root);
    if (!store_lock(store.writer, store.root, app->events, e) ||
        !rewire_read(app, store.root, false, &now, e))
        return false;
    now.root.earlier = plan_earlier_vendors(store.root, &now.root);
    struct rewired fresh;
    bool ok = rewire(app, &store, false, &now, &now, &fresh, e);
    if (!ok && !fs_can_write(store.root)) {
        /* Another user's root cannot be refreshed, so merge in a folder of our own. */
        const char *own = NULL;
        if (!app_own_root(&own, e))
            return false;
        store = (struct store){.root = path_join(own, "borrowed")};
        ok = rewire(app, &store, false, &now, &now, &fresh, e);
    }
    list_extend(variables, &fresh.variables);
    return ok;
}
