/* Brings roots in line with a state. Install, uninstall and env all end with this, so they give the
 * same variables. */
#ifndef PLAN_REFRESH_H
#define PLAN_REFRESH_H

#include "plan/plan.h"

/* Makes a root remember what the caller's OCL_ICD_VENDORS shows, since ours will replace it. */
void refresh_remember_vendors(struct state *state, const char *path);

/* Writes a root's record and folders. Gives its variables. */
struct strings plan_refresh(const struct state *state, const struct view *view, struct plan *plan);

/* The same for the root in use. It has no steps if all is up to date, and uses a folder of our own
 * if it cannot write that root. */
bool plan_refresh_in_use(const struct state *state, struct plan *plan, struct strings *variables,
                         struct err *e);

/* The whole of `env`. */
bool plan_env(const struct state *state, struct plan *plan, struct strings *variables,
              struct err *e);

#endif
