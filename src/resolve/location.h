/* Where a tree will stand. */
#ifndef RESOLVE_LOCATION_H
#define RESOLVE_LOCATION_H

#include "plan/place.h"

/* Fills in the receipt of an offered tree, as far as it can be foreseen. */
bool resolve_location(const struct machine *machine, const struct place *place, struct tree *tree,
                      struct err *e);

/* Why a runtime could not work in a tree at that path, or NULL. */
const char *location_problem(const struct runtime *runtime, const struct release *release,
                             const char *tree);

/* Picks the scope and the root of an install. `foreign`, if set, is a folder outside the root that
 * machine-wide wiring would point into. It learns the job's privilege if that matters. */
bool resolve_place(struct state *state, enum scope wanted, const char *foreign,
                   struct events *events, struct place *out, struct err *e);

#endif
