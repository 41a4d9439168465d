/* The layer and the record of one command. */
#ifndef APP_RUN_LAYER_H
#define APP_RUN_LAYER_H

#include "app/run.h"
#include "plan/run.h"

/* Gives the goal's runtime a layer in the run's scratch folder, and the run a record, if anything
 * asks for them, such as the run's rules. */
bool run_layer_add(const struct run_options *options, const struct profile *profile,
                   const struct layer_cache *cache, const struct state *state,
                   struct run_goal *goal, struct run *run, struct err *e);

/* Tells what the command did. It fails if the job should be red; if the command has a `status`
 * of its own, not for want of kernels. */
bool run_layer_judge(const struct run *run, int status, struct events *events, struct err *e);

#endif
