/* The compute check on one device. */
#ifndef PROBE_CHILD_COMPUTE_H
#define PROBE_CHILD_COMPUTE_H

#include "probe/child/opencl.h"

#include <stdbool.h>

struct session {
    const struct opencl *cl;
    handle platform, device, context, queue;
};

/* Builds and runs every kernel, and those of `capabilities`, which ends in NULL. It reports each
 * result. */
void compute_check(const struct opencl *cl, handle platform, handle device, char **capabilities);

/* For capabilities.c. Each reports its own failure. */
bool compute_called(const char *function, int32_t status);
bool compute_build(const struct session *s, handle program, const char *options);
/* The largest work-group that a kernel takes, up to `most`, which is a power of two. */
size_t compute_group(const struct session *s, handle kernel, size_t most);

#endif
