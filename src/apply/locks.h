/* Taking a plan's locks, all at once and in one order, so that no two commands can deadlock. */
#ifndef APPLY_LOCKS_H
#define APPLY_LOCKS_H

#include "apply/transaction.h"

bool locks_are_held(const struct transaction *transaction, const struct claim_list *claims);

/* Two kinds of claim are not locked. A tree that a running command has locked is added to the
 * state's `busy_trees`. A folder that has gone, and is not to be created, is skipped. In both
 * cases, a plan that is made afterwards no longer claims it. */
bool locks_take(struct transaction *transaction, const struct claim_list *claims, struct err *e);

void locks_release(struct transaction *transaction);

#endif
