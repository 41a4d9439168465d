/* Checks that some bytes have the structure of a SPIR-V module. This is not a full validator: it
 * checks the instructions' lengths and ids, but not their types. */
#ifndef GUEST_LEVEL_ZERO_SPIRV_SHAPE_H
#define GUEST_LEVEL_ZERO_SPIRV_SHAPE_H

#include <stddef.h>
#include <stdint.h>

/* Returns what is wrong, or NULL. After NULL, each instruction lies within the module and has its
 * required operands. Each id among those operands is below the module's bound, and is defined
 * exactly once. */
const char *spirv_check_shape(const uint32_t *words, size_t size);

#endif
