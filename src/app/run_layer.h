/* Sets up the layer for one command, and judges what it recorded. */
#ifndef APP_RUN_LAYER_H
#define APP_RUN_LAYER_H

#include "app/run.h"
#include "plan/run.h"

/* If anything needs the layer, such as the run's rules, gives the goal's runtime one in the run's
 * scratch folder, and sets `run->record`. */
bool run_layer_add(const struct run_options *options, const struct profile *profile,
                   const struct layer_cache *cache, const struct state *state,
                   struct run_goal *goal, struct run *run, struct err *e);

/* Reports what the command did, and fails if the job should be red. If the command itself failed,
 * with a `status` other than 0, --expect-kernels does not apply. */
bool run_layer_judge(const struct run *run, int status, struct events *events, struct err *e);

#endif
