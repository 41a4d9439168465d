/* How much of the simulator the kernels of one name may have. A library can make hundreds of
 * kernels from one template, and thorough replays of them all would take far longer than the
 * program. It is counted in instructions, which are the same on every machine. */
#ifndef GUEST_REPLAY_SHARE_H
#define GUEST_REPLAY_SHARE_H

#include "guest/replay/pass.h"

struct share {
    bool is_first; /* launch of this kernel from this source */
    bool is_left;  /* enough for a thorough replay */
};

/* These two go around the passes of a job. */
struct share share_begin(const struct job *job);
void share_end(void);

void share_spend(const struct pass *pass);
/* The instructions of one group. Without this, the job's passes cost nothing. */
void share_set_cost(uint64_t each);

#endif
