/* Moves a root's wiring and the machine's from one state to another. Install, its rollback,
 * uninstall and env all go through here. */
#ifndef APP_REWIRE_H
#define APP_REWIRE_H

#include "app/app.h"
#include "wire/plan.h"

struct wirings {
    struct wiring root, system;
};

struct rewired {
    struct change_list changes;
    struct strings variables; /* "NAME=value" */
};

/* With `lock_system`, first takes the lock that guards the machine's wiring. */
bool rewire_read(const struct app *app, const char *root, bool lock_system, struct wirings *out,
                 struct err *e);

/* Touches /etc only if `system` is set. A dry run only plans. */
bool rewire(struct app *app, const struct store *store, bool system, const struct wirings *before,
            const struct wirings *after, struct rewired *out, struct err *e);

#endif
