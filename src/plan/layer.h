/* Putting a layer before a runtime's driver. */
#ifndef PLAN_LAYER_H
#define PLAN_LAYER_H

#include "plan/plan.h"

/* The default for --like. `run` sets it for its command, unless no profile is in play. */
#define LIKE_VARIABLE "OCL_SETUP_LIKE"

/* Without a profile or a rule, one is needed only for a simulator's reports, or if it `is_wanted`:
 * for those of a compiler's sanitizers, or for a kernel cache. */
bool layer_is_needed(const struct tree *tree, const struct profile *profile,
                     const struct rules *rules, bool is_wanted);

/* Both fill in what `layer` says of the tree. The first gives it one that lasts, inside the tree;
 * the second one for a single command. */
void layer_in_tree(struct tree *tree, struct layer layer);
void layer_in_scratch(struct tree *tree, struct layer layer, const char *folder);

/* Makes the folder of a layer's kernel cache ready. */
void plan_kernel_cache(const struct layer_cache *cache, struct plan *plan);

/* Writes a tree's layer, if it has one. Gives that step, or NULL. */
struct step *plan_layer(const struct tree *tree, struct store store, struct plan *plan);
/* Makes a layer's record, or with `restart` empties it, and stores its rules. */
void plan_job_record(const struct machine *machine, const struct layer *layer, bool restart,
                     struct store store, struct plan *plan);

#endif
