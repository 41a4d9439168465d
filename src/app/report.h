/* `report`: all that decides what a program computes here, with no secret in it. */
#ifndef APP_REPORT_H
#define APP_REPORT_H

#include "app/check.h"

/* From a check that has been run. `receipts` are of the runtimes that it was about, and `env` holds
 * the changes that its program got. */
cJSON *report_build(struct app *app, const struct check *check, bool ok,
                    const struct receipt_list *receipts, const struct strings *env);

/* Of the caller's own environment. A failed check is part of a report, not an error. */
bool report_here(struct app *app, cJSON **out, struct err *e);

#endif
