/* The kernel for each capability. Each adds 1 to every word of its input, by means of that
 * capability. */
#ifndef GUEST_PROBE_CAPABILITY_KERNELS_H
#define GUEST_PROBE_CAPABILITY_KERNELS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct capability {
    /* Each with a space on both sides; if the first is an extension, the source enables it. */
    const char *names;
    const char *body; /* computes `y` from `x`, the input word at index `i`; or a whole kernel */
    enum { BUFFERS, SHARED_VIRTUAL, UNIFIED, IMAGES_2D, IMAGES_3D, SPIRV } arguments;
    bool newest_language; /* it needs OpenCL C 2.0 or later */
    bool largest_group;
};

/* NULL if no kernel tests that capability. */
const struct capability *capability_find(const char *word);
/* The source of the kernel named "capability". Valid until the next call. */
const char *capability_source(const struct capability *capability);

enum { SPIRV_STEP_ID = 1, SPIRV_ROOM = 160 };
/* The same kernel as SPIR-V. The amount that it adds is the specialization constant SPIRV_STEP_ID,
 * whose default is `step`. Returns the number of words. */
size_t capability_spirv(uint32_t step, uint32_t module[SPIRV_ROOM]);

#endif
