/* The plans that change a root's store of Python interpreters and environments. Each locks that
 * store. */
#ifndef PLAN_PYTHON_H
#define PLAN_PYTHON_H

#include "plan/plan.h"

void plan_interpreter(struct interpreter_goal *goal, struct plan *plan);
void plan_python_environment(struct python_goal *goal, struct plan *plan);

#endif
