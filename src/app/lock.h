/* `lock`: pin runtimes for every target. */
#ifndef APP_LOCK_H
#define APP_LOCK_H

#include "app/app.h"

/* `releases` gets struct release. A dry run writes nothing. */
bool app_lock(struct app *app, struct release_list *releases, struct err *e);

#endif
