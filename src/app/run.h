/* `run`: one command gets one runtime, through its environment alone. */
#ifndef APP_RUN_H
#define APP_RUN_H

#include "app/acquire.h"

struct run {
    struct acquired acquired;
    struct strings env; /* changes for the command, as for struct proc */
};
LIST_TYPE(run_list, const struct run);

/* Installs the runtime if no root has it, and checks it. It does not start the command.
 * Call lease_end afterwards, whatever happened. */
bool run_prepare(struct app *app, const struct request *request, struct run *out, struct err *e);
/* The same for the runtime that is named, else the one that is wired. */
bool app_prepare_run(struct app *app, struct run *out, struct err *e);

/* Runs the command, and sets `status` unless it fails before that. It may not return. */
bool app_run(const struct app *app, const struct run *run, int *status, struct err *e);

#endif
