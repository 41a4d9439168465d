/* Growable arrays of pointers, in the pool. Each element type has its own list type, so the
 * compiler checks what goes in and what comes out.
 *
 * A zeroed list is empty. No item is NULL, and a NULL follows the last one. */
#ifndef BASE_LIST_H
#define BASE_LIST_H

#include "base/mem.h"

/* Defines `struct name`, a list of `type *`. */
#define LIST_TYPE(name, type)                                                                      \
    struct name {                                                                                  \
        type **items;                                                                              \
        size_t count, capacity;                                                                    \
    }

LIST_TYPE(strings, const char);

#define LIST_ITEM(list) __typeof__(*(list)->items)

#define list_add(list, ...) list_add_unchecked(list, (LIST_ITEM(list)){__VA_ARGS__})
#define list_extend(list, more) list_extend_unchecked(list, (const __typeof__(*(list)) *){more})
/* `compare` gets the addresses of two items, as from qsort. */
#define list_sort(list, compare) list_sort_unchecked((list)->items, (list)->count, compare)

/* Loops with `name`, a `type *`, over a list that the body does not add to. */
#define LIST_EACH(type, name, list)                                                                \
    for (type *const *name##_at = (type *const *)(list)->items, *name;                             \
         name##_at && (name = (LIST_ITEM(list)) * name##_at); name##_at++)

/* For the macros above. */
void list_add_unchecked(void *list, const void *item);
void list_extend_unchecked(void *list, const void *more);
void list_sort_unchecked(void *items, size_t count, int (*compare)(const void *, const void *));

#endif
