/* Tells whether a call comes from SYCL's runtime, from OpenMP's, or from plain OpenCL code.
 *
 * SYCL and OpenMP reach most GPUs without OpenCL, so there they have features that the GPU's OpenCL
 * driver lacks. Here they run on OpenCL, and need SPIR-V, USM and more. So their calls and contexts
 * keep those features, even where a profile hides them from the rest of the process. Our Level Zero
 * driver counts as SYCL. */
#ifndef GUEST_LAYER_CLIENT_H
#define GUEST_LAYER_CLIENT_H

#include <stdbool.h>

enum client { CLIENT_OPENCL, CLIENT_SYCL, CLIENT_OPENMP };

/* Decides by the library that called the loader, which it finds on this thread's stack. */
enum client client_calling(void);

/* Whether the caller works only if the device says that it is a CPU. */
bool client_needs_cpu(void);

/* Whether the process has loaded SYCL's or OpenMP's runtime. */
bool client_may_offload(void);

#endif
