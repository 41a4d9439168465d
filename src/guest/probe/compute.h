/* The compute check on one device. */
#ifndef GUEST_PROBE_COMPUTE_H
#define GUEST_PROBE_COMPUTE_H

#include "guest/probe/opencl.h"

#include <stdbool.h>

struct session {
    const struct opencl *cl;
    cl_platform_id platform;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
};

/* Builds and runs the usual kernels and those for `capabilities`, a NULL-terminated list. Reports
 * each result. */
void compute_check(const struct opencl *cl, cl_platform_id platform, cl_device_id device,
                   char **capabilities);

/* Helpers for the other tests. Each reports its own failure. */
bool compute_called(const char *function, cl_int status);
bool compute_build(const struct session *s, cl_program program, const char *options);
/* The largest work-group size, up to `most`, that the kernel allows. Both are powers of two. */
size_t compute_group(const struct session *s, cl_kernel kernel, size_t most);

#endif
