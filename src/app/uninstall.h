/* `uninstall`: reverse the recorded wiring, then remove the trees. */
#ifndef APP_UNINSTALL_H
#define APP_UNINSTALL_H

#include "app/app.h"
#include "wire/plan.h"

struct uninstall {
    struct strings removed; /* ids */
    struct strings kept;    /* ids that another job, or the machine, still uses */
    struct change_list changes;
    struct change_list restored; /* repairs that were undone */
    struct strings ci_commands;
};

bool app_uninstall(struct app *app, struct uninstall *out, struct err *e);

#endif
