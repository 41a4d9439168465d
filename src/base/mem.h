/* Memory. Allocation failure exits.
 *
 * Names, paths and plans come from a pool that lives as long as the process, so nothing frees
 * them. Anything that grows with the size of a download uses `struct buf` and is released. */
#ifndef BASE_MEM_H
#define BASE_MEM_H

#include <stddef.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define PRINTF_LIKE(format_at, args_at) __attribute__((format(printf, format_at, args_at)))

/* Zeroed pool memory. Safe to call from any thread. */
void *mem_array(size_t count, size_t size);
#define MEM_NEW(type) ((type *)mem_array(1, sizeof(type)))

/* For a fuzzer, between inputs. */
void mem_release_pool(void);

/* realloc that exits on failure. The caller frees the result. */
void *mem_resize(void *block, size_t size);

/* A growable array of pointers in the pool. Zeroed is empty. No item is NULL, and a NULL follows
 * the last. */
struct list {
    void **items;
    size_t count, capacity;
};

void list_add(struct list *list, const void *item);
void list_extend(struct list *list, const struct list *more);
/* `compare` gets the addresses of two items, as from qsort. */
void list_sort(struct list *list, int (*compare)(const void *, const void *));

/* Loops with `name`, a `type *`, over a list that the body does not add to. */
#define LIST_EACH(type, name, list)                                                                \
    for (type **name##_at = (type **)(list)->items, *name; name##_at && (name = *name##_at);       \
         name##_at++)

#endif
