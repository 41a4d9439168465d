#include "app/list.h"

#include "app/rewire.h"

static bool is_wired(const struct wiring *wiring, const struct receipt *receipt)
{
    const struct wired *driver = wiring_driver(wiring, receipt->release.runtime);
    return driver && str_equal(driver->library, receipt_library(receipt));
}

bool app_list(const struct app *app, struct installed_list *installed, struct err *e)
{
    struct strings roots = app_roots(app);
    LIST_EACH (const char, root, &roots) {
        struct wirings wirings;
        if (!rewire_read(app, root, false, &wirings, e))
            return false;
        struct strings ids = receipt_ids(root);
        LIST_EACH (const char, id, &ids) {
            struct installed *item = MEM_NEW(struct installed);
            if (!receipt_read(root, id, &item->receipt, e)) {
                say_warning(app->events, "%s", e->message);
                continue;
            }
            if (is_wired(&wirings.system, &item->receipt))
                item->scope = "system";
            else if (is_wired(&wirings.root, &item->receipt))
                item->scope = "job";
            list_add(installed, item);
        }
    }
    return true;
}
