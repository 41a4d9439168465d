/* Getting a Python interpreter, and building an environment for a command. */
#ifndef APPLY_PYTHON_H
#define APPLY_PYTHON_H

#include "base/events.h"
#include "plan/plan.h"

bool python_get(const struct interpreter_goal *goal, struct err *e);

/* Reuses an environment that was built completely before and has not changed. A requirement with no
 * wheel is no failure: it is added to `goal->missing`. */
bool python_build(struct python_goal *goal, struct events *events, struct err *e);

#endif
