/* The OpenCL calls that run a pass. They are made in a short-lived child process, so they release
 * nothing. */
#ifndef GUEST_REPLAY_LAUNCH_H
#define GUEST_REPLAY_LAUNCH_H

#include "guest/replay/pass.h"

#include <stdio.h>

struct simulation {
    const struct pass *pass;
    struct progress *progress;
    cl_device_id device;
    cl_context context;
    cl_mem *blocks;
    cl_kernel kernel;
};

/* On failure, each returns false and puts the reason in `progress`. */

/* Makes the memory objects and the kernel. If `binary` is empty, it builds the program, and writes
 * its binary to `built`. */
bool launch_prepare(struct simulation *simulation, const struct text *binary, FILE *built);
bool launch_run(const struct simulation *simulation);

#endif
