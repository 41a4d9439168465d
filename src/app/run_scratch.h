/* The folder for files that a command's variables name: a runtime's suppressions for LeakSanitizer,
 * and a compiler's options. */
#ifndef APP_RUN_SCRATCH_H
#define APP_RUN_SCRATCH_H

#include "app/run.h"
#include "plan/run.h"

/* Creates the folder if the run has none yet. NULL in a dry run, or if it cannot be created. */
const char *run_scratch(const struct run_options *options, struct run *run);

/* Gives the goal that folder, if it has a use for one. */
void run_scratch_add(const struct run_options *options, struct run_goal *goal, struct run *run);

#endif
