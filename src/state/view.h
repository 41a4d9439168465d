/* Interprets a state, and reads no file. Every command asks here which runtime is in use, so they
 * cannot disagree. */
#ifndef STATE_VIEW_H
#define STATE_VIEW_H

#include "state/state.h"

/* What a program gets from one root's variables. */
struct view {
    const struct root *root; /* NULL if nothing is wired */
    /* That root's wiring, plus the entries of other roots that stay visible through it. */
    struct wiring wiring;
    bool mixed; /* another default root has added entries */
};

struct view view_of(const struct state *state, const struct root *root);

/* The view that `env` gives. */
struct view view_in_use(const struct state *state);

/* The main runtime, or NULL. The selectors (catalog/selectors.h) name it, and `run` takes it by
 * default. */
const struct wired *view_main(const struct view *view);

/* That runtime's entry in the view in use. If the view lacks it, as under --only, its entry in any
 * root that the command looks in. Else NULL. */
const struct wired *view_find(const struct state *state, const char *runtime);

/* The roots to search for a tree of that runtime. The root that has it wired comes first. */
struct strings view_roots_for(const struct state *state, const char *runtime);

/* "system", "job", or NULL if that tree is not wired. */
const char *view_scope(const struct state *state, const struct receipt *receipt);

/* Returns a job root's wiring after the system installs that are newer have overridden it. The
 * runtimes in `newest` count as newer whatever the root's record says. */
struct wiring view_yield(struct wiring wiring, const struct wiring *system,
                         const struct strings *newest);

/* If the state has no root at that path, returns an empty one. */
const struct root *state_root(const struct state *state, const char *path);

/* Sets a root's wiring in this copy of the state. Other copies do not change. */
void state_set_wiring(struct state *state, const char *path, const struct wiring *wiring);

/* The paths of the roots that the command looks in. */
struct strings state_searched(const struct state *state);

/* Fails if the machine's record, or that of a root that the command looks in, cannot be read. */
bool state_is_readable(const struct state *state, struct err *e);

/* For a plan that will rewrite a record. If the record is torn, clears its problem, so that the
 * salvaged wiring is used, and adds a warning. `root` is NULL for the machine's record. Other
 * copies of the state do not change. */
void state_accept_torn(struct state *state, const char *root, struct strings *warnings);

/* NULL if it is unset or empty. */
const char *machine_variable(const struct machine *machine, const char *name);

/* The drivers in a place that the state has read. */
const struct icd_list *machine_vendors(const struct machine *machine, const char *place);

/* Whether the loader ignores its variables here, so that a driver must be in the registry. */
bool machine_needs_registry(const struct machine *machine);

#endif
