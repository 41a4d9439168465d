/* `lock`: pin runtimes for every target. */
#ifndef APP_LOCK_H
#define APP_LOCK_H

#include "app/app.h"

struct lock_request {
    struct request_list runtimes;
    struct sources sources;
    const struct target *target; /* for a version that the catalogue lacks */
    const char *file;
    bool dry_run;
    bool sanitize; /* the simulator too */
};

bool app_lock(const struct app *app, const struct lock_request *request,
              struct release_list *releases, struct err *e);

#endif
