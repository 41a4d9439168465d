/* Building the Python environment that a report describes. */
#ifndef APPLY_PYTHON_H
#define APPLY_PYTHON_H

#include "base/events.h"
#include "plan/plan.h"

/* One that was built whole before is used again. A requirement that has no wheel is no failure. */
bool python_build(struct python_goal *goal, struct events *events, struct err *e);

#endif
