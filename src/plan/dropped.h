/* What an install takes out of force. Each install states its options anew. */
#ifndef PLAN_DROPPED_H
#define PLAN_DROPPED_H

#include "state/view.h"

/* One phrase for each choice of an earlier install that `after` lacks, such as "--only". */
struct strings dropped_between(const struct view *before, const struct view *after);

#endif
