/* Building a job's program on the simulator. */
#ifndef GUEST_REPLAY_BUILD_H
#define GUEST_REPLAY_BUILD_H

#include "guest/replay/pass.h"

/* The kernel runs in a row of groups, and takes its place in the real launch from a table of these
 * numbers. Each has four: for the three dimensions, and for any other. The last two repeat for each
 * group. */
enum {
    TABLE_GLOBAL_SIZE = 0,
    TABLE_GROUPS = 4,
    TABLE_OFFSET = 8,
    TABLE_GROUP = 12,
    TABLE_FIRST_ITEM = 16,
    TABLE_STEP = 8
};

/* Gives NULL and a reason if the simulator cannot build it. */
cl_program build_from_recipe(const struct pass *pass, cl_context context, cl_device_id device,
                             char reason[LONGEST_REASON]);

#endif
