/* Chooses the path of a tree, and the scope and root of an install. */
#ifndef RESOLVE_LOCATION_H
#define RESOLVE_LOCATION_H

#include "plan/place.h"

/* Fills in the receipt of a tree that is yet to be downloaded: its path, and its files as far as
 * they are known. */
bool resolve_location(const struct machine *machine, const struct place *place, struct tree *tree,
                      struct err *e);

/* Why a runtime could not work in a tree at that path, or NULL. */
const char *location_problem(const struct runtime *runtime, const struct release *release,
                             const char *tree);

/* Picks the scope and the root of an install. `foreign`, if set, is a folder outside the root that
 * system wiring would point into. Calls state_learn_privilege if the choice depends on it. */
bool resolve_place(struct state *state, enum scope wanted, const char *foreign,
                   struct events *events, struct place *out, struct err *e);

#endif
