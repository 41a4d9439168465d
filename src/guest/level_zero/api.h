/* A Level Zero driver that computes on an OpenCL runtime for CPUs. It runs inside the user's
 * program, and is an ordinary OpenCL client there. docs/dev/level-zero.md has the design. */
#ifndef GUEST_LEVEL_ZERO_API_H
#define GUEST_LEVEL_ZERO_API_H

#include "guest/level_zero/support.h"

#include <level_zero/ze_ddi.h>
#include <stdatomic.h>
#include <stdbool.h>

/* The checks with which each function of the API starts. */
#define NEED(condition, result)                                                                    \
    if (!(condition))                                                                              \
    return ZE_RESULT_ERROR_##result
#define NEED_HANDLE(condition) NEED(condition, INVALID_NULL_HANDLE)
#define NEED_POINTER(condition) NEED(condition, INVALID_NULL_POINTER)

/* Defines an API function that only returns `value`, which is an expression in `object`. */
#define DEFINE_GETTER(name, handle, type, value)                                                   \
    static ze_result_t name(handle object, type *out)                                              \
    {                                                                                              \
        NEED_HANDLE(object);                                                                       \
        NEED_POINTER(out);                                                                         \
        *out = (value);                                                                            \
        return ZE_RESULT_SUCCESS;                                                                  \
    }

/* Returns ZE_RESULT_ERROR_UNSUPPORTED_FEATURE. The first call with each `was_said` also prints that
 * `what` is not supported. */
ze_result_t refuse(atomic_bool *was_said, const char *what);
#define UNSUPPORTED(what)                                                                          \
    __extension__({                                                                                \
        static atomic_bool was_said;                                                               \
        refuse(&was_said, what);                                                                   \
    })

/* For a query that lists `total` items. Updates the caller's count as the API requires, and returns
 * how many items to write. */
uint32_t list_length(uint32_t *count, const void *items, uint32_t total);

/* The structure of that type in a chain of pNext, or NULL. */
void *chained(const void *next, ze_structure_type_t type);

/* Zeroes a structure that the caller wants filled, except for its stype and pNext. */
void clear_properties(void *properties, size_t size);

/* Each part of the driver puts its functions in the loader's tables. It must leave out those that
 * are newer than `version`, since the tables have no room for them. */
typedef void attach_function(ze_dditable_t *api, ze_api_version_t version);
attach_function driver_attach, device_attach, memory_attach, module_attach, log_attach,
    kernel_attach, event_attach, list_attach, append_attach, queue_attach;

#endif
