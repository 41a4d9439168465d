/* `env`: the variables for what is wired, with the merged folder brought up to date. */
#ifndef APP_ENV_H
#define APP_ENV_H

#include "app/app.h"

bool app_env(const struct app *app, struct strings *variables, struct err *e);

#endif
