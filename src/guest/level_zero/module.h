/* Modules. */
#ifndef GUEST_LEVEL_ZERO_MODULE_H
#define GUEST_LEVEL_ZERO_MODULE_H

#include "guest/level_zero/opencl.h"
#include "guest/level_zero/source.h"

struct _ze_module_handle_t {
    struct sources sources;
    struct sources linked; /* copies of all that its link took, for a later link to it */
    cl_program program;    /* NULL until its imports are linked */
    atomic_bool is_used;   /* it has given out a kernel or an address, or has been linked */
};

/* Loops over the kernels or the symbols of all of a module's sources. In the loop, `source_NAME` is
 * the source that contains the item. */
#define EACH_ITEM(type, name, module)                                                              \
    for (const struct source *source_##name = (module)->sources.items;                             \
         source_##name < (module)->sources.items + (module)->sources.count; source_##name++)       \
        for (const struct spirv_##type *name = source_##name->spirv.type##s;                       \
             name && name < source_##name->spirv.type##s + source_##name->spirv.type##_count;      \
             name++)

#endif
