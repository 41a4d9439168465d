/* The folder for a command's leak suppressions; see plan/leaks.h. */
#ifndef APP_RUN_LEAKS_H
#define APP_RUN_LEAKS_H

#include "app/run.h"
#include "plan/run.h"

/* Gives the goal a scratch folder if its runtime leaks. Most commands have no use for the
 * suppressions, so none fails for want of that folder. */
void run_leaks_add(const struct run_options *options, struct run_goal *goal, struct run *run);

#endif
