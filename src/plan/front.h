/* Putting a front before a runtime's driver. */
#ifndef PLAN_FRONT_H
#define PLAN_FRONT_H

#include "plan/plan.h"

/* The default for --like. `run` sets it for its command, unless no profile is in play. */
#define LIKE_VARIABLE "OCL_SETUP_LIKE"

/* Gives a tree a front that lasts, inside the tree. `line_start` is as for struct front. */
void front_in_tree(struct tree *tree, const struct profile *profile, const char *line_start);
/* Gives it one for a single command, which counts launches and keeps refusals in `folder`. */
void front_in_scratch(struct tree *tree, const struct profile *profile, const char *folder);

/* Writes a tree's front, if it has one. Gives that step, or NULL. */
struct step *plan_front(const struct tree *tree, struct store store, struct plan *plan);

#endif
