/* What the probe asks of the stacks beside OpenCL. */
#ifndef PROBE_CHILD_STACKS_H
#define PROBE_CHILD_STACKS_H

/* `adapters` ends in NULL. */
void sycl_list(const char *path, char **adapters);

void level_zero_list(const char *name);

#endif
