#include "base/list.h"

#include <stdlib.h>
#include <string.h>

/* Every list type has this layout. A list is copied in and out with memcpy, because C does not let
 * one struct type alias another. */
LIST_TYPE(any_list, const void);

void list_add_unchecked(void *list, const void *item)
{
    struct any_list any;
    memcpy(&any, list, sizeof any);
    if (any.count + 1 >= any.capacity) {
        any.capacity = any.count < 4 ? 8 : any.count * 2 + 2;
        const void **items = mem_array(any.capacity, sizeof *items);
        if (any.count)
            memcpy(items, any.items, any.count * sizeof *items);
        any.items = items;
    }
    any.items[any.count++] = item;
    memcpy(list, &any, sizeof any);
}

void list_extend_unchecked(void *list, const void *more)
{
    struct any_list any;
    memcpy(&any, more, sizeof any);
    for (size_t i = 0; i < any.count; i++)
        list_add_unchecked(list, any.items[i]);
}

void list_sort_unchecked(void *items, size_t count, int (*compare)(const void *, const void *))
{
    if (count)
        qsort(items, count, sizeof(void *), compare);
}
