/* A budget of simulator work for the kernels of each name. A library can make hundreds of kernels
 * from one template, and thorough replays of them all would take far longer than the program. The
 * budget is counted in instructions, so it is the same on every machine. */
#ifndef GUEST_REPLAY_SHARE_H
#define GUEST_REPLAY_SHARE_H

#include "guest/replay/pass.h"

struct share {
    bool is_first; /* this is the first replay of this kernel from this source */
    bool is_left;  /* there is enough budget for a thorough replay */
};

/* Call these two before and after the passes of a job. */
struct share share_begin(const struct job *job);
void share_end(void);

void share_spend(const struct pass *pass);
/* Sets how many instructions one work-group takes. If this is not called, the job's passes cost
 * nothing. */
void share_set_cost(uint64_t each);

#endif
