/* `uninstall`: reverse the recorded wiring, then remove the trees. */
#ifndef APP_UNINSTALL_H
#define APP_UNINSTALL_H

#include "app/app.h"
#include "plan/uninstall.h"

struct uninstall_request {
    struct request_list runtimes;
    bool all, keep_preinstalled, dry_run;
};

struct uninstall_result {
    struct strings removed; /* ids */
    struct removal_outcome outcome;
    struct step_list steps;
    struct strings ci_commands;
};

bool app_uninstall(const struct app *app, const struct uninstall_request *request,
                   struct uninstall_result *out, struct err *e);

#endif
