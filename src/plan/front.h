/* Putting a front before a runtime's driver. */
#ifndef PLAN_FRONT_H
#define PLAN_FRONT_H

#include "plan/plan.h"

/* The default for --like. `run` sets it for its command, unless no profile is in play. */
#define LIKE_VARIABLE "OCL_SETUP_LIKE"

/* Without a profile or a rule, only a simulator needs one, since its reports must be read. */
bool front_is_needed(const struct tree *tree, const struct profile *profile,
                     const struct rules *rules);

/* Both fill in what `front` says of the tree. The first gives it one that lasts, inside the tree;
 * the second one for a single command. */
void front_in_tree(struct tree *tree, struct front front);
void front_in_scratch(struct tree *tree, struct front front, const char *folder);

/* Writes a tree's front, if it has one. Gives that step, or NULL. */
struct step *plan_front(const struct tree *tree, struct store store, struct plan *plan);
/* Makes a front's record, or with `restart` empties it, and stores its rules. */
void plan_job_record(const struct front *front, bool restart, struct store store,
                     struct plan *plan);

#endif
