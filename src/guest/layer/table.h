/* A hash table of structs that each start with a `struct node`. It allocates only its rows, and
 * takes no lock. A zeroed table is empty. */
#ifndef GUEST_LAYER_TABLE_H
#define GUEST_LAYER_TABLE_H

#include <stddef.h>
#include <stdint.h>

struct node {
    struct node *next;
    uintptr_t key;
};

struct table {
    struct node **rows;
    size_t size, count;
};

/* Keys may repeat. */
void table_add(struct table *table, struct node *node, uintptr_t key);
/* Both return one node that has the key, or NULL. table_take also removes it. */
void *table_find(const struct table *table, uintptr_t key);
void *table_take(struct table *table, uintptr_t key);
/* Empties the table, and passes each node to `drop`. */
void table_clear(struct table *table, void (*drop)(void *node));

/* Hashes bytes to a key. It has 64 bits, so callers assume that equal keys mean equal bytes. */
uintptr_t table_key(const void *bytes, size_t size);

#endif
