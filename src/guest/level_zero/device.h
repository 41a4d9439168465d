/* The driver's one device. */
#ifndef GUEST_LEVEL_ZERO_DEVICE_H
#define GUEST_LEVEL_ZERO_DEVICE_H

#include "guest/level_zero/api.h"

enum { LARGEST_PATTERN = 128 };

struct _ze_device_handle_t {
    uint32_t units, most_in_group, most_in_dimension[3];
    uint64_t largest_allocation;
};

extern struct _ze_device_handle_t the_device;

/* Fills `the_device` with the OpenCL device's limits. */
void device_start(void);

#endif
