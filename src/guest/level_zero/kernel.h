/* Kernels. Level Zero takes a kernel's arguments and sizes when a launch is appended, and may run
 * it much later and many times. So they are kept here, and reach the runtime with each launch. */
#ifndef GUEST_LEVEL_ZERO_KERNEL_H
#define GUEST_LEVEL_ZERO_KERNEL_H

#include "guest/level_zero/opencl.h"

/* A kernel with its arguments and its range, as they were at one time. */
struct launch;

/* `*out` is NULL if there is no group to run. */
ze_result_t launch_record(ze_kernel_handle_t kernel, const ze_group_count_t *groups,
                          struct launch **out);
void launch_release(struct launch *launch);

/* No two threads may enqueue launches at once. */
cl_int launch_enqueue(const struct launch *launch, cl_command_queue queue, cl_uint wait_count,
                      const cl_event *waits, cl_event *event);

#endif
