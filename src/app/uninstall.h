/* `uninstall`: reverse the recorded wiring, then remove the trees. */
#ifndef APP_UNINSTALL_H
#define APP_UNINSTALL_H

#include "app/app.h"

struct uninstall {
    struct list removed; /* ids */
    struct list changes; /* struct change */
};

bool app_uninstall(struct app *app, struct uninstall *out, struct err *e);

#endif
