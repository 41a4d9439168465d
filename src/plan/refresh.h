/* Updates the files in a root to match a state. `install`, `uninstall` and `env` all end with this,
 * so they give the same variables. */
#ifndef PLAN_REFRESH_H
#define PLAN_REFRESH_H

#include "plan/plan.h"

/* Stores the caller's OCL_ICD_VENDORS in a root's wiring. Our value will replace it, and its
 * drivers must stay visible. */
void refresh_remember_vendors(struct state *state, const char *path);

/* Writes a root's record and folders. Gives its variables. */
struct strings plan_refresh(const struct state *state, const struct view *view, struct plan *plan);

/* The same for the root in use. It adds no steps if all is up to date. If we cannot write that
 * root, the files go to BORROWED_FOLDER in this user's job root. */
bool plan_refresh_in_use(const struct state *state, struct plan *plan, struct strings *variables,
                         struct err *e);

/* The plan of the `env` command. */
bool plan_env(const struct state *state, struct plan *plan, struct strings *variables,
              struct err *e);

#endif
