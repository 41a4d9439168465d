/* `reproduce`: give one command what a report's job had. A report may come from a stranger. */
#ifndef APP_REPRODUCE_H
#define APP_REPRODUCE_H

#include "app/run.h"

struct replay {
    struct run run;
    struct strings unmatched; /* what differs from the report all the same */
    struct strings variables; /* the settings that were made: "NAME=value" */
    unsigned cores;           /* to confine the command to, or 0 */
    const char *python;       /* of the rebuilt environment, or NULL */
};

/* Installs and builds; it does not start the command. Call lease_end afterwards. */
bool app_prepare_replay(struct app *app, struct replay *out, struct err *e);

#endif
