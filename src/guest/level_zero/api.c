#include "guest/level_zero/api.h"

#include <string.h>

ze_result_t refuse(atomic_bool *was_said, const char *what)
{
    if (!atomic_exchange(was_said, true))
        say("%s is not supported", what);
    return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
}

uint32_t list_length(uint32_t *count, const void *items, uint32_t total)
{
    bool only_counts = !*count || !items;
    if (only_counts || *count > total)
        *count = total;
    return only_counts ? 0 : *count;
}

void *chained(const void *next, ze_structure_type_t type)
{
    const ze_base_desc_t *link = next;
    while (link && link->stype != type)
        link = link->pNext;
    return (void *)link;
}

void clear_properties(void *properties, size_t size)
{
    memset((char *)properties + sizeof(ze_base_properties_t), 0,
           size - sizeof(ze_base_properties_t));
}
