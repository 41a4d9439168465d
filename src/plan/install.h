/* Wiring trees that are installed: the plan that `install`, `wire` and `doctor --fix` share. It
 * tries new drivers, wires them, checks the result, and exports the variables. */
#ifndef PLAN_INSTALL_H
#define PLAN_INSTALL_H

#include "plan/place.h"
#include "store/hook.h"

struct wiring_goal {
    struct place place;
    struct tree_list runtimes, addons; /* the first runtime becomes the main one */
    bool only;
    bool keeps_record;     /* of the job so far, if a runtime has a layer */
    bool needs_loader;     /* the machine has none of its own */
    bool check;            /* run the compute check */
    bool has_requirements; /* so it runs even with no runtime of ours */
    bool export;           /* to later CI steps */
    bool is_tried;         /* plan_trial_alone has been applied for these runtimes */

    /* For an environment that --python or --prefix names */
    const struct hook *hook; /* or NULL */
    struct strings conda_prefixes;
    struct repair_list repairs;
};

/* What holds once the plan is applied. */
struct wiring_outcome {
    struct strings variables;
    struct strings advised; /* those of them that only some programs need */
    struct strings dropped; /* what earlier installs chose, and is in force no more */
    const char *loader;     /* the one that programs get, or NULL */
    bool loader_supplied;
    struct level_zero level_zero;
    const char *exported_to; /* the CI system that has the variables, or NULL */
    bool needs_env;          /* the caller's shell must run `env` */
    const char *env_root;    /* with this --root, or NULL for none */
};

bool plan_wiring(const struct state *state, const struct wiring_goal *goal, struct plan *plan,
                 struct wiring_outcome *out, struct err *e);

/* Only the start of that plan, up to the trial; no steps if it has none. */
void plan_trial_alone(const struct state *state, const struct wiring_goal *goal, struct plan *plan);

/* A tree as an entry of a wiring record, with no holders. */
struct wired *plan_entry(const struct tree *tree, bool system);

#endif
