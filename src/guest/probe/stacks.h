/* The probe's tests of SYCL and Level Zero. */
#ifndef GUEST_PROBE_STACKS_H
#define GUEST_PROBE_STACKS_H

/* `adapters` ends in NULL. */
void sycl_list(const char *path, char **adapters);

/* Lists the loader's devices. Unless `wanted` is NULL, it also runs a kernel on each device whose
 * name starts with `wanted`. */
void level_zero_list(const char *name, const char *wanted);
void level_zero_compute(void *loader, void *driver, void *device);

#endif
