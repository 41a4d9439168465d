/* A map from strings to pointers, in the pool, for lists that an input can make long. A zeroed map
 * is empty. It is a balanced tree, so no choice of keys makes it slow. */
#ifndef BASE_MAP_H
#define BASE_MAP_H

#include <stdbool.h>

struct map {
    struct map_node *root;
};

/* NULL if the key is absent. */
void *map_get(const struct map *map, const char *key);

/* Keeps `key` itself, not a copy. If the key is there already, changes nothing and gives false. */
bool map_add(struct map *map, const char *key, const void *value);

#endif
