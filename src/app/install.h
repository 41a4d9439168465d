/* `install` and `wire`: get or find trees, wire them and check the result. If the check fails, the
 * wiring is undone. */
#ifndef APP_INSTALL_H
#define APP_INSTALL_H

#include "app/acquire.h"
#include "app/kit.h"

struct wire_request {
    struct request_list runtimes;
    enum scope scope;
    const char *prefix; /* --prefix, or NULL; --python is in `check` */
    struct check_request check;
    bool only, no_check, no_export, dry_run;
    const char *like;         /* a profile as the user named it, or NULL */
    const char *kernel_cache; /* or NULL */
    struct rules rules;       /* the rules by which `summary` judges the job */
};

struct install_request {
    struct wire_request wire;
    struct sources sources;
    bool build_kit, verify;
    bool locked; /* the runtimes come from a lock file, so add no companion to them */
};

struct install_result {
    struct place place; /* its root is NULL if it failed before one was chosen */
    struct tree_list runtimes, addons;
    struct tree *simulator; /* for --sanitize, and not wired; or NULL */
    struct kit kit;
    const struct python *python;   /* or NULL */
    struct wiring_outcome outcome; /* after a failure, it has no variables */
    struct transaction applied;
};

bool app_install(const struct app *app, const struct install_request *request,
                 struct install_result *out, struct err *e);

/* Like app_install, but only for runtimes that the environment has. It downloads nothing. */
bool app_wire(const struct app *app, const struct wire_request *request, struct install_result *out,
              struct err *e);

/* The runtimes, then the add-ons. */
struct tree_list install_trees(const struct install_result *result);

#endif
