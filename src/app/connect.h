/* The half that `install`, `wire` and `doctor --fix` share: pick a scope and a root, then wire
 * trees, check them, and undo the wiring if the check fails. */
#ifndef APP_CONNECT_H
#define APP_CONNECT_H

#include "app/install.h"

/* Sets the scope and the store, and locks the root. `foreign`, if set, is another folder that
 * machine-wide wiring would point into. */
bool connect_open(struct app *app, const char *foreign, struct install *out, struct err *e);

/* Wires the runtimes and add-ons in `install`, and fills in the rest of it. */
bool connect_trees(struct app *app, struct install *install, bool need_loader, struct err *e);

#endif
