/* Taking a plan's locks, all at once and in one order, so that no two commands can deadlock. */
#ifndef APPLY_LOCKS_H
#define APPLY_LOCKS_H

#include "apply/transaction.h"

bool locks_are_held(const struct transaction *transaction, const struct claim_list *claims);

/* A tree that a running command has leased joins the state's busy trees instead. A folder that has
 * gone, and is not to be created, is left out. Either way, a plan made afterwards does not claim
 * it. */
bool locks_take(struct transaction *transaction, const struct claim_list *claims, struct err *e);

void locks_release(struct transaction *transaction);

#endif
