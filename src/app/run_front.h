/* The front of one command, for --like and --expect-kernels. Where `front` is NULL, there is none.
 */
#ifndef APP_RUN_FRONT_H
#define APP_RUN_FRONT_H

#include "app/run.h"
#include "plan/run.h"

/* Gives the goal's runtime a front in the run's scratch folder, if it needs one. */
bool run_front_add(const struct run_options *options, const struct profile *profile,
                   const struct state *state, struct run_goal *goal, struct run *run,
                   struct err *e);

/* Starts the count, so that the check's kernels are not in it. */
bool run_front_begin(const struct front *front, struct err *e);
/* Each refusal once, on a line of its own. */
const char *run_front_refusals(const struct front *front);
/* Says how many kernels were launched. With `needs_one`, none is a failure. */
bool run_front_end(const struct app *app, const struct front *front, bool needs_one, struct err *e);

#endif
