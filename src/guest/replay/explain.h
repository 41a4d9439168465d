/* From the simulator's reports on a pass to findings, in the terms of the real launch. */
#ifndef GUEST_REPLAY_EXPLAIN_H
#define GUEST_REPLAY_EXPLAIN_H

#include "guest/replay/child.h"

#define SIMULATOR_FAILS "the simulator cannot run its code"

struct verdict {
    bool has_finding;
    bool has_fault;          /* that --suppress does not accept */
    size_t groups[4], count; /* the first that have a report with no line */
    /* The pass is unlike the real launch, or the simulator has failed. Nothing was made of its
     * reports. */
    const char *doubt;
};

/* Makes findings of the reports that have their lines, or else of the others. */
struct verdict explain_result(const struct pass *pass, const struct result *result,
                              bool without_lines);

#endif
