/* `list`: what is installed. */
#ifndef APP_LIST_H
#define APP_LIST_H

#include "app/app.h"

struct installed {
    struct receipt receipt;
    const char *scope; /* "system", "job", or NULL if it is not wired */
};
LIST_TYPE(installed_list, const struct installed);

/* A receipt that cannot be read is a warning. */
bool app_list(const struct app *app, struct installed_list *installed, struct err *e);

#endif
