/* Where an install goes: its scope and its root. And the plans that put trees there. */
#ifndef PLAN_PLACE_H
#define PLAN_PLACE_H

#include "plan/plan.h"

enum scope { SCOPE_AUTO, SCOPE_SYSTEM, SCOPE_JOB };

struct place {
    struct store store;
    bool system;
};

struct scope_facts {
    enum scope wanted;
    enum privilege privilege;
    const char *folder;      /* the folder that system wiring would point into */
    const char *unsafe_part; /* a part of it that other users can write, or NULL */
    const struct target *target;
    const char *private_part; /* a part of it that other users cannot enter, or NULL */
};

/* Sets `warning` if system scope was chosen or passed over for a folder that other users can write,
 * or was chosen for one that they cannot enter. */
bool scope_decide(const struct scope_facts *facts, bool *system, const char **warning,
                  struct err *e);

/* Gives --root, or else that scope's default root. */
bool place_in_scope(const struct state *state, bool system, struct place *out, struct err *e);

/* Fails if no driver that we install could be made visible. */
bool plan_can_register(const struct machine *machine, struct err *e);

/* Locks the root and clears what a killed command left in it. With `for_wiring`, it also writes
 * this CI job's marker (plan/holders.h), so that other jobs do not remove its runtimes. */
bool plan_open_root(const struct state *state, const struct place *place, bool for_wiring,
                    struct plan *plan, struct err *e);

/* Adds the step that downloads, adopts or updates a tree. Adds none for a tree that is ready. */
void plan_tree(const struct store *store, struct tree *tree, struct plan *plan);

/* Adds the step that makes `repairs`. The root records them, so that they can be undone. */
void plan_repairs(const struct machine *machine, const struct store *store,
                  const struct repair_list *repairs, struct plan *plan);

#endif
