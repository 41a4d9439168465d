/* Each pass runs in a child process with limits, so a simulator that crashes or never ends costs
 * only that pass. */
#ifndef GUEST_REPLAY_CHILD_H
#define GUEST_REPLAY_CHILD_H

#include "guest/replay/pass.h"

struct result {
    struct progress progress;
    bool is_out_of_time;
    uint64_t instructions; /* how many ran; UINT64_MAX if they were not counted */
    struct text log;       /* the simulator's reports; the caller frees it */
};

void child_run(const struct pass *pass, struct result *out);

#endif
