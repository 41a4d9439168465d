/* Which choices of earlier installs a new install cancels. Options do not carry over from one
 * install to the next. */
#ifndef PLAN_DROPPED_H
#define PLAN_DROPPED_H

#include "state/view.h"

/* One phrase for each choice of an earlier install that `after` lacks, such as "--only". */
struct strings dropped_between(const struct view *before, const struct view *after);

#endif
