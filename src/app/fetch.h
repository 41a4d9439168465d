/* `fetch`: save verified packages in a flat folder, for `install --from`. */
#ifndef APP_FETCH_H
#define APP_FETCH_H

#include "app/app.h"

struct fetch_request {
    struct request_list runtimes;
    struct sources sources;
    const struct target *target;
    const char *folder;
    bool dry_run;
    bool sanitize; /* the simulator too */
};

struct fetch_result {
    const char *folder;
    struct release_list releases;
    struct package_list packages;
    const struct release *simulator; /* the release that was saved only for --sanitize, or NULL */
};

bool app_fetch(const struct app *app, const struct fetch_request *request, struct fetch_result *out,
               struct err *e);

#endif
