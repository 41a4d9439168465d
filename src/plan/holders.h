/* Which CI jobs use a wired runtime, so that on a shared runner it goes with the last of them.
 *
 * A job holds it through a marker file in the runner's temporary folder. Runners empty that folder
 * after each job, so a job that was cancelled lets go by itself. */
#ifndef PLAN_HOLDERS_H
#define PLAN_HOLDERS_H

#include "state/state.h"

/* The holders once this job has wired what was `earlier`, which is NULL for a runtime that is new.
 */
struct strings holders_join(const struct machine *machine, const struct wired *earlier);

/* The holders that are left without this job, and without those that have ended. */
struct strings holders_leave(const struct machine *machine, const struct wired *entry);

bool holders_include_a_job(const struct strings *holders);

/* Whether it was wired outside any job, as by the machine's administrator. */
bool holders_include_the_machine(const struct wired *entry);

/* Fails if going from one state to the other would give another running job a different version or
 * GPU profile from the one that it installed. Outside a job, it never does. */
bool holders_keep_theirs(const struct state *before, const struct state *after, struct err *e);

#endif
