/* Starting the user's command. */
#ifndef APPLY_LAUNCH_H
#define APPLY_LAUNCH_H

#include "base/err.h"

struct launch {
    struct strings command;
    struct strings env;    /* changes for it, as for struct proc */
    struct strings leases; /* the trees that must stay while it runs */

    int status; /* set unless it fails before it starts the command */
};

bool launch_command(struct launch *launch, struct err *e);

#endif
