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
    bool keeps_record;     /* if a runtime has a layer: keep the job's record, and add to it */
    bool needs_loader;     /* the machine has none of its own */
    bool check;            /* run the compute check */
    bool has_requirements; /* --require was given, so check even with no runtime of ours */
    bool export;           /* export the variables to later CI steps */
    bool is_tried;         /* plan_trial_alone has been applied for these runtimes */

    /* For an environment that --python or --prefix names */
    const struct hook *hook; /* or NULL */
    struct strings conda_prefixes;
    struct repair_list repairs;
};

/* What holds once the plan is applied. */
struct wiring_outcome {
    struct strings variables;
    struct strings advised; /* the variables that only some programs need */
    struct strings dropped; /* the choices of earlier installs that this one cancels */
    const char *loader;     /* the one that programs get, or NULL */
    bool loader_supplied;
    struct level_zero level_zero;
    const char *exported_to; /* the CI system that has the variables, or NULL */
    bool needs_env;          /* the caller's shell must run `env` */
    const char *env_root;    /* the --root to pass to `env`, or NULL for none */
};

bool plan_wiring(const struct state *state, const struct wiring_goal *goal, struct plan *plan,
                 struct wiring_outcome *out, struct err *e);

/* Only the first steps of that plan, up to the trial of new drivers (STEP_TRY). Gives no steps if
 * there is no trial. */
void plan_trial_alone(const struct state *state, const struct wiring_goal *goal, struct plan *plan);

/* A tree as an entry of a wiring record, with no holders. */
struct wired *plan_entry(const struct tree *tree, bool system);

#endif
