/* `check`: run the compute check in the caller's environment. */
#ifndef APP_CHECK_H
#define APP_CHECK_H

#include "app/app.h"

/* Each named runtime must be wired, and must pass. If none is named, one device that passes is
 * enough. */
bool app_check(const struct app *app, const struct request_list *runtimes,
               const struct check_request *request, struct check *out, struct err *e);

#endif
