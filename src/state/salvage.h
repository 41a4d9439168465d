/* What can still be known once a record is torn: empty, zeroed or cut short, as a power cut leaves
 * it. A root's record and the machine's both list system wiring, and our files have our names. */
#ifndef STATE_SALVAGE_H
#define STATE_SALVAGE_H

#include "state/state.h"

/* Fills in `state->system` from the roots' records, and `state->system_traces` from the disk. */
void salvage_system(struct state *state);

/* The wiring of a root, as far as the machine's record has it. */
struct wiring salvage_root(const struct state *state, const char *root);

/* Adds our .icd files in `folder` that have lost their text. Their library is "". */
void salvage_blank_icds(const char *folder, struct icd_list *icds);

/* For a receipt that is torn: finds its tree, even a diverted one, and says whether it is ours. */
void salvage_tree(const struct catalog *catalog, const struct machine *machine,
                  struct installed *tree);

#endif
