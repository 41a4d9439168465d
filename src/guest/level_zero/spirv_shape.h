/* Whether some bytes have the shape of a SPIR-V module. This is no validator: it knows the
 * instructions' lengths and ids, and not their types. */
#ifndef GUEST_LEVEL_ZERO_SPIRV_SHAPE_H
#define GUEST_LEVEL_ZERO_SPIRV_SHAPE_H

#include <stddef.h>
#include <stdint.h>

/* Gives what is wrong, or NULL. Then each instruction lies within the module and has the operands
 * that it must have; the ids among those are below the bound; and each is defined, once. */
const char *spirv_check_shape(const uint32_t *words, size_t size);

#endif
