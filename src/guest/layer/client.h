/* Who makes a call. SYCL and OpenMP reach most GPUs without OpenCL, and have features there that
 * the GPU's OpenCL lacks. Here they need SPIR-V, USM and more, so their calls and their contexts
 * keep those, while the rest of the same process does not. Our Level Zero driver counts as SYCL. */
#ifndef GUEST_LAYER_CLIENT_H
#define GUEST_LAYER_CLIENT_H

#include <stdbool.h>

enum client { CLIENT_OPENCL, CLIENT_SYCL, CLIENT_OPENMP };

/* By the library that has called the loader, on this thread. */
enum client client_calling(void);

/* Whether this caller works here only if it knows the device for the CPU that it is. */
bool client_needs_cpu(void);

/* Whether the process has SYCL's or OpenMP's runtime at all. */
bool client_may_offload(void);

#endif
