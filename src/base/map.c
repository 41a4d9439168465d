/* An AA tree: a node's left child is one level lower, and so are its right child's children. */
#include "base/map.h"

#include "base/mem.h"

#include <string.h>

struct map_node {
    const char *key;
    const void *value;
    struct map_node *left, *right;
    unsigned level;
};

void *map_get(const struct map *map, const char *key)
{
    for (const struct map_node *node = map->root; node;) {
        int order = strcmp(key, node->key);
        if (!order)
            return (void *)node->value;
        node = order < 0 ? node->left : node->right;
    }
    return NULL;
}

static struct map_node *rebalance(struct map_node *node)
{
    struct map_node *left = node->left;
    if (left && left->level == node->level) {
        node->left = left->right;
        left->right = node;
        node = left;
    }
    struct map_node *right = node->right;
    if (!right || !right->right || right->right->level != node->level)
        return node;
    node->right = right->left;
    right->left = node;
    right->level++;
    return right;
}

static bool insert(struct map_node **at, const char *key, const void *value)
{
    if (!*at) {
        *at = MEM_NEW(struct map_node);
        **at = (struct map_node){.key = key, .value = value};
        return true;
    }
    int order = strcmp(key, (*at)->key);
    if (!order || !insert(order < 0 ? &(*at)->left : &(*at)->right, key, value))
        return false;
    *at = rebalance(*at);
    return true;
}

bool map_add(struct map *map, const char *key, const void *value)
{
    return insert(&map->root, key, value);
}
