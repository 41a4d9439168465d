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

/* A copy in the pool of the struct that `pointer` points to. */
#define MEM_COPY(pointer) mem_copy(pointer, sizeof *(pointer))
void *mem_copy(const void *data, size_t size);

/* For a fuzzer, between inputs. */
void mem_release_pool(void);

/* realloc that exits on failure. The caller frees the result. */
void *mem_resize(void *block, size_t size);

#endif
