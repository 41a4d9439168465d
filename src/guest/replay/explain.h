/* Turns the simulator's reports on a pass into findings that describe the real launch. */
#ifndef GUEST_REPLAY_EXPLAIN_H
#define GUEST_REPLAY_EXPLAIN_H

#include "guest/replay/child.h"

#define SIMULATOR_FAILS "the simulator cannot run its code"

struct verdict {
    bool has_finding;
    bool has_fault;          /* a finding that --suppress does not cover */
    size_t groups[4], count; /* the first work-groups that have a report with no line */
    /* Why the reports cannot be trusted, or NULL: the pass differs from the real launch, or the
     * simulator has failed. If this is set, no finding was recorded. */
    const char *doubt;
};

/* Records a finding for each report that has a source line. With `without_lines`, it does so for
 * the reports that have none instead. */
struct verdict explain_result(const struct pass *pass, const struct result *result,
                              bool without_lines);

#endif
