/* Host, device and shared memory, all of which is the OpenCL runtime's unified shared memory. */
#ifndef GUEST_LEVEL_ZERO_MEMORY_H
#define GUEST_LEVEL_ZERO_MEMORY_H

#include "guest/level_zero/api.h"

/* Whether the address is within an allocation. */
bool memory_holds(const void *address);

void memory_free_all(ze_context_handle_t context);

#endif
