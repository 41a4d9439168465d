/* Who uses a wired runtime, so that on a shared runner it goes with the last job.
 *
 * A job holds it through a marker file in the runner's temporary folder. Runners empty that folder
 * after each job, so a job that was cancelled lets go by itself. */
#ifndef WIRE_HOLDERS_H
#define WIRE_HOLDERS_H

#include "wire/wiring.h"

/* The holders once `marker`'s job has wired what was `earlier`. Either may be NULL: for a runtime
 * that is new, and outside a CI job. */
struct strings holders_join(const struct wired *earlier, const char *marker);
/* The holders that are left without that job, and without those that have ended. */
struct strings holders_leave(const struct wired *entry, const char *marker);

bool holders_include_a_job(const struct strings *holders);
/* Whether it was wired outside any job, as by the machine's administrator. */
bool holders_include_the_machine(const struct wired *entry);

#endif
