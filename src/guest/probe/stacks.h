/* What the probe asks of the stacks beside OpenCL. */
#ifndef GUEST_PROBE_STACKS_H
#define GUEST_PROBE_STACKS_H

/* `adapters` ends in NULL. */
void sycl_list(const char *path, char **adapters);

/* It computes on each device whose name starts with `wanted`, unless that is NULL. */
void level_zero_list(const char *name, const char *wanted);
void level_zero_compute(void *loader, void *driver, void *device);

#endif
