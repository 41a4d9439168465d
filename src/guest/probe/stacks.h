/* What the probe asks of the stacks beside OpenCL. */
#ifndef GUEST_PROBE_STACKS_H
#define GUEST_PROBE_STACKS_H

/* `adapters` ends in NULL. */
void sycl_list(const char *path, char **adapters);

void level_zero_list(const char *name);

#endif
