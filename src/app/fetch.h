/* `fetch`: save verified packages in a flat folder, for `install --from`. */
#ifndef APP_FETCH_H
#define APP_FETCH_H

#include "app/app.h"

struct fetched {
    const char *folder;
    struct release_list releases;
    struct package_list packages;
};

bool app_fetch(struct app *app, struct fetched *out, struct err *e);

#endif
