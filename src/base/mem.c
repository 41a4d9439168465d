#include "base/mem.h"

#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Blocks are chained so that leak checkers see the pool as reachable. */
union block {
    union block *next;
    max_align_t alignment;
};
static _Atomic(union block *) pool;

static _Noreturn void out_of_memory(void)
{
    fputs("error: out of memory\n", stderr);
    _Exit(5);
}

void *mem_array(size_t count, size_t size)
{
    if (size && count > (SIZE_MAX - sizeof(union block)) / size)
        out_of_memory();
    union block *block = calloc(1, sizeof *block + count * size);
    if (!block)
        out_of_memory();
    block->next = atomic_exchange(&pool, block);
    return block + 1;
}

void mem_release_pool(void)
{
    for (union block *block = atomic_exchange(&pool, NULL), *next; block; block = next) {
        next = block->next;
        free(block);
    }
}

void *mem_resize(void *block, size_t size)
{
    void *resized = realloc(block, size ? size : 1);
    if (!resized)
        out_of_memory();
    return resized;
}

void list_add(struct list *list, const void *item)
{
    if (list->count + 1 >= list->capacity) {
        list->capacity = list->capacity ? list->capacity * 2 : 8;
        void **items = mem_array(list->capacity, sizeof *items);
        if (list->count)
            memcpy(items, list->items, list->count * sizeof *items);
        list->items = items;
    }
    list->items[list->count++] = (void *)item;
}

void list_extend(struct list *list, const struct list *more)
{
    for (size_t i = 0; i < more->count; i++)
        list_add(list, more->items[i]);
}

void list_sort(struct list *list, int (*compare)(const void *, const void *))
{
    if (list->count)
        qsort(list->items, list->count, sizeof *list->items, compare);
}
