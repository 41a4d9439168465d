/* The holders of a wired runtime are the CI jobs that use it. On a shared runner, it is removed
 * only when the last of them is done.
 *
 * A job is identified by a marker file in the runner's temporary folder. Runners empty that folder
 * after each job, so even a cancelled job stops being a holder. */
#ifndef PLAN_HOLDERS_H
#define PLAN_HOLDERS_H

#include "state/state.h"

/* The holders after this job has wired a runtime. `earlier` is the runtime's previous entry, or
 * NULL if it is new. */
struct strings holders_join(const struct machine *machine, const struct wired *earlier);

/* The entry's holders, less this job and the jobs that have ended. */
struct strings holders_leave(const struct machine *machine, const struct wired *entry);

bool holders_include_a_job(const struct strings *holders);

/* Whether it was wired outside any job, as by the machine's administrator. */
bool holders_include_the_machine(const struct wired *entry);

/* Fails if going from `before` to `after` would change the version, GPU profile or use of
 * --sanitize that another running job installed. Outside a CI job it always passes. */
bool holders_keep_theirs(const struct state *before, const struct state *after, struct err *e);

#endif
