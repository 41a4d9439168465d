/* Kernels. Level Zero captures a kernel's arguments and sizes when a launch is appended, and may
 * run the launch much later and many times. So the driver keeps a copy of them, and passes it to
 * the runtime each time the launch runs. */
#ifndef GUEST_LEVEL_ZERO_KERNEL_H
#define GUEST_LEVEL_ZERO_KERNEL_H

#include "guest/level_zero/opencl.h"

/* A kernel with its arguments and its range, as they were when the launch was appended. */
struct launch;

/* Sets `*out` to NULL if the launch has no work-groups. */
ze_result_t launch_record(ze_kernel_handle_t kernel, const ze_group_count_t *groups,
                          struct launch **out);
void launch_release(struct launch *launch);

/* No two threads may enqueue launches at once. */
cl_int launch_enqueue(const struct launch *launch, cl_command_queue queue, cl_uint wait_count,
                      const cl_event *waits, cl_event *event);

#endif
