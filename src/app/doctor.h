/* `doctor`: diagnose; with --fix also repair, and diagnose again. */
#ifndef APP_DOCTOR_H
#define APP_DOCTOR_H

#include "app/app.h"
#include "doctor/command.h"

struct doctor_request {
    struct check_request check;
    bool fix;
    struct strings command; /* a command to run, and to diagnose if it fails */
    double command_timeout; /* or 0 */
    struct strings from;    /* --from; its local folders may have the simulator */
};

struct repair_note {
    const struct finding *finding;
    const char *done; /* what was done, or why nothing could be */
    bool ok;
};
LIST_TYPE(repair_note_list, const struct repair_note);

struct doctor_result {
    struct check check; /* the last one */
    struct repair_note_list repairs;
    struct strings variables; /* the variables that the repairs need */
    const char *root;         /* the root that gives those variables, or NULL if several do */
    bool needs_env;
    struct strings ci_commands;
    struct command_run_list runs; /* the runs of the command; the first had nothing changed */
};

/* ERR_CHECK if the last diagnosis has an error. */
bool app_doctor(const struct app *app, const struct doctor_request *request,
                struct doctor_result *out, struct err *e);

#endif
