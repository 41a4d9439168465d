/* Starting the user's command. */
#ifndef APPLY_LAUNCH_H
#define APPLY_LAUNCH_H

#include "base/err.h"

struct launch {
    struct strings command;
    struct strings env;    /* changes for it, as for struct proc */
    struct strings leases; /* the trees that must stay while it runs */
    bool wait;             /* do not become the command */

    int status; /* set unless it fails before it starts the command */
};

/* It may replace this process, and so not return. */
bool launch_command(struct launch *launch, struct err *e);

#endif
