/* Puts the layer between the loader and a runtime's driver. */
#ifndef PLAN_LAYER_H
#define PLAN_LAYER_H

#include "plan/plan.h"

/* The default for --like. `run` sets it for its command, unless no profile is in play. */
#define LIKE_VARIABLE "OCL_SETUP_LIKE"

/* A profile, a rule or a runtime that is a simulator needs the layer. Set `is_wanted` for the other
 * reasons: the reports of a compiler's sanitizers, or a kernel cache. */
bool layer_is_needed(const struct tree *tree, const struct profile *profile,
                     const struct rules *rules, bool is_wanted);

/* Both complete `layer` with facts about the tree, and attach it to the tree. layer_in_tree places
 * it inside the tree, to last. layer_in_scratch places it in `folder`, for a single command. */
void layer_in_tree(struct tree *tree, struct layer layer);
void layer_in_scratch(struct tree *tree, struct layer layer, const char *folder);

/* Makes the folder of a layer's kernel cache ready. */
void plan_kernel_cache(const struct layer_cache *cache, struct plan *plan);

/* Writes a tree's layer, if it has one. Returns the step that does so, or NULL. */
struct step *plan_layer(const struct tree *tree, struct store store, struct plan *plan);
/* Creates the folder in which a layer records the job's programs, and stores the rules there. With
 * `restart`, empties that folder first. */
void plan_job_record(const struct machine *machine, const struct layer *layer, bool restart,
                     struct store store, struct plan *plan);

#endif
