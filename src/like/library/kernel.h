/* Kernels, and what their arguments ask of the device. */
#ifndef LIKE_LIBRARY_KERNEL_H
#define LIKE_LIBRARY_KERNEL_H

#include "like/library/records.h"

struct demands {
    uint64_t local, parameters, largest_constant; /* in bytes */
    uint32_t constants, read_images, write_images, read_write_images, samplers, pipes;
};

struct kernel_facts {
    char subject[96];     /* "kernel NAME" */
    size_t required[3];   /* its work-group, or zeros */
    size_t largest_group; /* that the runtime allows it */
    struct demands demands;
};

/* False if we have not seen it made. */
bool kernel_facts(handle kernel, struct kernel_facts *out);

#endif
