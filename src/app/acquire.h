/* What the commands that fill a root share: opening it, getting trees into it, and wiring them. */
#ifndef APP_ACQUIRE_H
#define APP_ACQUIRE_H

#include "app/app.h"
#include "plan/install.h"

/* Applies plan_open_root. */
bool acquire_root(const struct app *app, struct transaction *transaction, const struct place *place,
                  bool for_wiring, struct err *e);

/* Gets a resolved tree into the open root, from another source or client if the first one fails. */
bool acquire_tree(struct transaction *transaction, const struct resolver *resolver,
                  const struct place *place, const struct request *request, struct tree *tree,
                  struct err *e);

/* Applies plan_wiring. */
bool acquire_wiring(struct transaction *transaction, const struct wiring_goal *goal,
                    struct wiring_outcome *out, struct err *e);

#endif
