/* The kernel for each capability. Each adds 1 to every word of its input, by means of that
 * capability. */
#ifndef GUEST_PROBE_CAPABILITY_KERNELS_H
#define GUEST_PROBE_CAPABILITY_KERNELS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct capability {
    const char *names; /* each between spaces; an extension comes first, and is enabled */
    const char *body;  /* from the word `x` at index `i`, it computes `y` */
    enum { BUFFERS, SHARED_VIRTUAL, UNIFIED, IMAGES_2D, IMAGES_3D, SPIRV } arguments;
    bool newest_language; /* it needs OpenCL C 2.0 or later */
    bool largest_group;
};

/* NULL if no kernel shows it. */
const struct capability *capability_find(const char *word);
/* The source of the kernel named "capability". Valid until the next call. */
const char *capability_source(const struct capability *capability);

enum { SPIRV_STEP_ID = 1, SPIRV_ROOM = 160 };
/* The same kernel as SPIR-V. It adds the specialization constant SPIRV_STEP_ID, whose default is
 * `step`. Gives the number of words. */
size_t capability_spirv(uint32_t step, uint32_t module[SPIRV_ROOM]);

#endif
