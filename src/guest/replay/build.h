/* Building a job's program on the simulator. */
#ifndef GUEST_REPLAY_BUILD_H
#define GUEST_REPLAY_BUILD_H

#include "guest/replay/pass.h"

/* The simulator runs the chosen work-groups side by side along dimension 0. The kernel's
 * get_global_id and similar functions read the real launch's values from a table, at these offsets.
 * Each entry has four numbers: one for each dimension, and one for any dimension beyond the third.
 * The last two entries repeat for each group, TABLE_STEP numbers apart. */
enum {
    TABLE_GLOBAL_SIZE = 0,
    TABLE_GROUPS = 4,
    TABLE_OFFSET = 8,
    TABLE_GROUP = 12,
    TABLE_FIRST_ITEM = 16,
    TABLE_STEP = 8
};

/* If the simulator cannot build the program, returns NULL and fills in `reason`. */
cl_program build_from_recipe(const struct pass *pass, cl_context context, cl_device_id device,
                             char reason[LONGEST_REASON]);

#endif
