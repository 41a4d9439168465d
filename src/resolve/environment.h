/* The Python environment or prefix that --python or --prefix names: the runtimes that are in it,
 * and the repairs that let its programs use what is wired. */
#ifndef RESOLVE_ENVIRONMENT_H
#define RESOLVE_ENVIRONMENT_H

#include "plan/install.h"
#include "resolve/found.h"

struct environment {
    const struct python *python; /* or NULL */
    struct strings prefixes;     /* empty if neither option was given */
};

/* `python` and `prefix` may each be NULL. */
bool environment_open(const struct catalog *catalog, const char *python, const char *prefix,
                      double timeout, struct environment *out, struct err *e);

/* NULL if the environment does not have that runtime. */
const struct found_runtime *environment_find(const struct environment *environment,
                                             const struct runtime *runtime);

/* Adds the repairs that turn copies of a library in `folder` into links to it. */
void environment_join_copies(const char *folder, struct repair_list *repairs);

/* Fills in the goal's hook, conda prefixes and repairs for this environment. */
bool environment_adapt(const struct environment *environment, const struct machine *machine,
                       struct wiring_goal *goal, struct err *e);

/* Whether a repair could write this file, through sudo if the job has that. */
bool repair_is_possible(const struct machine *machine, const char *path);

#endif
