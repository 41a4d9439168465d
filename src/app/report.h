/* `report`: all that decides what a program computes here, with no secret in it. */
#ifndef APP_REPORT_H
#define APP_REPORT_H

#include "app/app.h"

/* Reports on the caller's own environment. A failed check is part of a report, not an error. */
bool app_report(const struct app *app, const struct check_request *request, cJSON **out,
                struct err *e);

#endif
