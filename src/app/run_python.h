/* Giving a command of `run` or `reproduce` a Python environment of its own. */
#ifndef APP_RUN_PYTHON_H
#define APP_RUN_PYTHON_H

#include "app/run.h"

/* Builds the environment and activates it, unless this is a dry run. If `goal->folder` is NULL, or
 * --with was given, it lasts only as long as the command. This fills in the goal's `store`, `with`
 * and `env`. */
bool run_add_python(const struct app *app, const struct run_options *options,
                    struct python_goal *goal, struct run *run, struct err *e);

/* Where interpreters and environments are kept. */
bool run_python_store(const struct app *app, const char **store, struct err *e);

#endif
