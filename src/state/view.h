/* What a state means. This is the one answer to "which runtime is in use?", for every command. It
 * only computes. */
#ifndef STATE_VIEW_H
#define STATE_VIEW_H

#include "state/state.h"

/* What a program gets from one root's variables. */
struct view {
    const struct root *root; /* NULL if nothing is wired */
    /* That root's wiring, with the entries of the other roots that it shows. */
    struct wiring wiring;
    bool mixed; /* another default root adds to it */
};

struct view view_of(const struct state *state, const struct root *root);

/* The view that `env` gives. */
struct view view_in_use(const struct state *state);

/* The runtime that selectors name and that `run` takes by default, or NULL. */
const struct wired *view_main(const struct view *view);

/* The entry of a runtime that a program may be using: the one in use, else one that --only hides.
 */
const struct wired *view_find(const struct state *state, const char *runtime);

/* The roots to look in for a tree of that runtime, the one that has it wired first. */
struct strings view_roots_for(const struct state *state, const char *runtime);

/* "system", "job", or NULL if that tree is not wired. */
const char *view_scope(const struct state *state, const struct receipt *receipt);

/* A job root's wiring, once it has given way to the system installs that came after it. `newest`
 * names runtimes that count as such whatever its record says. */
struct wiring view_yield(struct wiring wiring, const struct wiring *system,
                         const struct strings *newest);

/* A root that the state does not have counts as empty. */
const struct root *state_root(const struct state *state, const char *path);

/* Changes this copy of the state, and no other. */
void state_set_wiring(struct state *state, const char *path, const struct wiring *wiring);

/* The paths of the roots that the command looks in. */
struct strings state_searched(const struct state *state);

/* Fails if the machine's record, or that of a root that the command looks in, cannot be read. */
bool state_is_readable(const struct state *state, struct err *e);

/* For a plan that writes that record anew: takes a torn one as whole, with what was salvaged, and
 * adds a warning. `root` is NULL for the machine's record. Changes this copy of the state only. */
void state_accept_torn(struct state *state, const char *root, struct strings *warnings);

/* NULL if it is unset or empty. */
const char *machine_variable(const struct machine *machine, const char *name);

/* The drivers in a place that the state has read. */
const struct icd_list *machine_vendors(const struct machine *machine, const char *place);

/* Whether a program ignores the loader's variables here, so that only the registry will do. */
bool machine_needs_registry(const struct machine *machine);

#endif
