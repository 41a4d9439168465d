/* `reproduce`: give one command what a report's job had. A report is not trusted. */
#ifndef APP_REPRODUCE_H
#define APP_REPRODUCE_H

#include "app/run.h"

struct reproduce_request {
    const char *report;
    bool trust; /* accept the report's URLs, packages and variables */
    struct run_options run;
};

struct replay {
    struct run run;
    struct strings unmatched; /* what still differs from the report */
    struct strings variables; /* the settings that were made: "NAME=value" */
    unsigned cores;           /* the number of cores to confine the command to, or 0 */
    const char
        *lacks_project; /* the job's local packages, if --with has not brought them; or NULL */
};

/* Installs and builds; it does not start the command. Call run_finish afterwards. */
bool app_prepare_replay(struct app *app, const struct reproduce_request *asked, struct replay *out,
                        struct err *e);

/* Runs the compute check in that environment. */
bool app_check_replay(const struct app *app, const struct check_request *request,
                      const struct replay *replay, struct check *out, struct err *e);

#endif
