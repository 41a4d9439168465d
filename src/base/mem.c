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

void *mem_copy(const void *data, size_t size)
{
    return memcpy(mem_array(1, size), data, size);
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
