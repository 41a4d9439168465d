/* The open maps of a memory object, and the host memory that they show.
 *
 * Unless the program has given its own memory, each map gets a block to itself. So maps never
 * disturb each other, whatever their threads, queues and regions. A block is poisoned once its
 * unmap has run. The object keeps the last one for its next map. */
#ifndef GUEST_LAYER_MEMORY_VIEWS_H
#define GUEST_LAYER_MEMORY_VIEWS_H

#include "guest/layer/objects.h"

struct view {
    struct node node;
    char *pointer;
    size_t size; /* from its first byte on the host to its last */
    size_t origin[3], region[3], row_pitch, slice_pitch;
    cl_map_flags flags;
    uint64_t transfers;  /* see maps.c */
    struct block *block; /* NULL if it shows the program's own memory */
};

/* Gives a view that has no pointer a block. `queue` is the map's if that runs commands in order,
 * else NULL. False if the host has no memory for it. */
bool views_give_block(struct object *object, struct view *view, cl_command_queue queue);

/* Keeps a copy of the view. */
void views_add(struct object *object, const struct view *view);
/* False if no view has that pointer. */
bool views_take(struct object *object, const void *pointer, struct view *out);
cl_uint views_count(const struct object *object);

/* Ends the use of a view's block: when the `unmap` event ends, or with NULL at once. `queue` is as
 * for views_give_block. */
void views_retire(struct object *object, const struct view *view, cl_command_queue queue,
                  cl_event unmap);

#endif
