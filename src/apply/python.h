/* Getting a Python interpreter, and building an environment for a command. */
#ifndef APPLY_PYTHON_H
#define APPLY_PYTHON_H

#include "base/events.h"
#include "plan/plan.h"

bool python_get(const struct interpreter_goal *goal, struct err *e);

/* One that was built whole before is used again. A requirement that has no wheel is no failure. */
bool python_build(struct python_goal *goal, struct events *events, struct err *e);

#endif
