#include "guest/layer/table.h"

#include "guest/layer/text.h"

#include <stdlib.h>

static struct node **row_of(const struct table *table, uintptr_t key)
{
    return &table->rows[(key * 0x9e3779b97f4a7c15U >> 32) & (table->size - 1)];
}

static void link_in(const struct table *table, struct node *node)
{
    struct node **row = row_of(table, node->key);
    node->next = *row;
    *row = node;
}

void table_add(struct table *table, struct node *node, uintptr_t key)
{
    if (table->count++ == table->size) {
        const struct table old = *table;
        table->size = old.size ? 2 * old.size : 4;
        table->rows = zeroed(table->size * sizeof(struct node *));
        for (size_t i = 0; i < old.size; i++) {
            for (struct node *each = old.rows[i], *next; each; each = next) {
                next = each->next;
                link_in(table, each);
            }
        }
        free(old.rows);
    }
    node->key = key;
    link_in(table, node);
}

static struct node **place_of(const struct table *table, uintptr_t key)
{
    struct node **place = table->size ? row_of(table, key) : NULL;
    while (place && *place && (*place)->key != key)
        place = &(*place)->next;
    return place && *place ? place : NULL;
}

void *table_find(const struct table *table, uintptr_t key)
{
    struct node **place = place_of(table, key);
    return place ? *place : NULL;
}

void *table_take(struct table *table, uintptr_t key)
{
    struct node **place = place_of(table, key), *node = place ? *place : NULL;
    if (node) {
        *place = node->next;
        table->count--;
    }
    return node;
}

void table_clear(struct table *table, void (*drop)(void *node))
{
    for (size_t i = 0; i < table->size; i++) {
        for (struct node *each = table->rows[i], *next; each; each = next) {
            next = each->next;
            drop(each);
        }
    }
    free(table->rows);
    *table = (struct table){0};
}

/* FNV-1a */
uintptr_t table_key(const void *bytes, size_t size)
{
    uint64_t hash = 0xcbf29ce484222325U;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3U;
    return hash;
}
