/* Giving kernels the GPU's size of sub-group. Only a kernel that can tell gets it, since a runtime
 * may lack some of its functions at that width. */
#ifndef GUEST_LAYER_LIMITS_SUB_GROUPS_H
#define GUEST_LAYER_LIMITS_SUB_GROUPS_H

#include "guest/layer/text.h"

/* The GPU's one size; or 0 if it has several, or the context's device cannot be asked for it. */
cl_uint sub_groups_size(cl_context context);

/* Copies a SPIR-V module to `out`, with that size required of each kernel that asks about its
 * sub-group and requires none. False if there is no such kernel. */
bool sub_groups_require(const void *module, size_t length, cl_uint size, struct text *out);

#endif
