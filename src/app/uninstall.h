/* `uninstall`: reverse the recorded wiring, then remove the trees. */
#ifndef APP_UNINSTALL_H
#define APP_UNINSTALL_H

#include "app/app.h"

struct uninstall {
    struct list removed;  /* ids */
    struct list kept;     /* ids that another job, or the machine, still uses */
    struct list changes;  /* struct change */
    struct list restored; /* struct change: repairs that were undone */
    struct list ci_commands;
};

bool app_uninstall(struct app *app, struct uninstall *out, struct err *e);

#endif
