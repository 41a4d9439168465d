/* Makes kernels run with the GPU's sub-group size. Only a kernel that asks about its sub-group gets
 * that size, since a runtime may lack some built-in functions at that width. */
#ifndef GUEST_LAYER_LIMITS_SUB_GROUPS_H
#define GUEST_LAYER_LIMITS_SUB_GROUPS_H

#include "guest/layer/text.h"

/* The GPU's sub-group size. 0 if the GPU has several, or the context's device does not offer it. */
cl_uint sub_groups_size(cl_context context);

/* Copies a SPIR-V module to `out`, and makes `size` the required sub-group size of each kernel that
 * asks about its sub-group and has no required size yet. False if there is no such kernel. */
bool sub_groups_require(const void *module, size_t length, cl_uint size, struct text *out);

#endif
