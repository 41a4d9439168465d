/* `install` and `wire`: fetch or find, unpack, wire, check; and undo the wiring if the check fails.
 */
#ifndef APP_INSTALL_H
#define APP_INSTALL_H

#include "app/acquire.h"
#include "app/check.h"
#include "app/environment.h"
#include "app/kit.h"
#include "app/rewire.h"
#include "host/oneapi.h"

struct install {
    struct store store;
    bool system;
    struct acquired_list runtimes, addons;
    struct kit kit;
    struct environment environment;
    struct level_zero level_zero;
    struct change_list repairs; /* those made in the environment */
    struct rewired wired;       /* empty after a failure */
    const char *loader;         /* the one that programs get */
    bool loader_supplied;
    bool checked;
    struct strings check_env; /* the changes that the check was run with */
    struct check check;
    const char *exported_to;    /* the CI system that has the variables, or NULL */
    struct strings ci_commands; /* lines that its log must get */
    bool needs_env;             /* the caller's shell must run the eval command */
};

bool app_install(struct app *app, struct install *out, struct err *e);

/* The runtimes, then the add-ons. */
struct acquired_list install_trees(const struct install *result);

#endif
