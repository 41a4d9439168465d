/* Carrying out one step of a plan. */
#ifndef APPLY_STEPS_H
#define APPLY_STEPS_H

#include "apply/transaction.h"

/* How to take one step back. */
struct undo_entry {
    const struct step *step;
    struct change_list reversal; /* to be applied from last to first */
    size_t repairs_before;       /* how many repairs the root recorded before the step */
};
LIST_TYPE(undo_list, const struct undo_entry);

/* Unless `undo` is NULL, adds to it how to take the step back, even if the step fails half way. */
bool steps_apply(struct transaction *transaction, const struct step *step, struct undo_list *undo,
                 struct err *e);

/* Warns of any step that cannot be undone. */
void steps_undo(struct transaction *transaction, const struct undo_list *undo);

/* Fails, and marks the plan as outdated, if another command has removed the tree. */
bool steps_find_tree(struct transaction *transaction, const struct tree *tree, struct err *e);

#endif
