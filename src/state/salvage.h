/* Recovers what it can of a torn record: one that is empty, zeroed or cut short, as after a power
 * cut. Two things help. System wiring is listed both in a root's record and in the machine's, and
 * our .icd files can be recognised by their names. */
#ifndef STATE_SALVAGE_H
#define STATE_SALVAGE_H

#include "state/state.h"

/* Fills in `state->system` from the roots' records, and `state->system_traces` from the disk. */
void salvage_system(struct state *state);

/* The part of a root's wiring that the machine's record also lists. */
struct wiring salvage_root(const struct state *state, const char *root);

/* Adds our .icd files in `folder` that have lost their text. Their library is "". */
void salvage_blank_icds(const char *folder, struct icd_list *icds);

/* For a torn receipt: finds the tree, even if it was diverted out of the root, and sets
 * `is_ours`. */
void salvage_tree(const struct catalog *catalog, const struct machine *machine,
                  struct installed *tree);

#endif
