/* Starting the user's command. */
#ifndef APPLY_LAUNCH_H
#define APPLY_LAUNCH_H

#include "base/err.h"

struct launch {
    struct strings command;
    struct strings env;    /* changes to its environment, as for struct proc */
    struct strings leases; /* the locked trees; the command inherits the locks */

    int status; /* the command's exit status; unchanged if we fail before starting it */
};

bool launch_command(struct launch *launch, struct err *e);

#endif
