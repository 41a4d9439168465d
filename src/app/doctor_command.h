/* The part of `doctor` that runs the user's command. */
#ifndef APP_DOCTOR_COMMAND_H
#define APP_DOCTOR_COMMAND_H

#include "app/doctor.h"

/* Adds its findings to those in `result`. ERR_CHECK if the command fails. */
bool doctor_command(const struct app *app, const struct doctor_request *request,
                    struct doctor_result *result, struct err *e);

#endif
