/* `check`: run the compute check in the caller's environment. */
#ifndef APP_CHECK_H
#define APP_CHECK_H

#include "app/app.h"

/* Each runtime that is named must be wired, and must pass. With none, any one device must. */
bool app_check(const struct app *app, const struct request_list *runtimes,
               const struct check_request *request, struct check *out, struct err *e);

#endif
