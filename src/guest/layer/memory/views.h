/* A view is one open map of a memory object, with the host memory that the program got for it.
 *
 * Unless the program supplied its own memory, each view gets a separate block. So maps never
 * disturb each other, whatever their threads, queues and regions. A block is poisoned once its
 * unmap has run. The object keeps the last block as a spare for its next map. */
#ifndef GUEST_LAYER_MEMORY_VIEWS_H
#define GUEST_LAYER_MEMORY_VIEWS_H

#include "guest/layer/objects.h"

struct view {
    struct node node;
    char *pointer;
    size_t size; /* from its first byte on the host to its last */
    size_t origin[3], region[3], row_pitch, slice_pitch;
    cl_map_flags flags;
    uint64_t transfers;  /* the value of `transfers` in maps.c when it was mapped */
    struct block *block; /* NULL if the view is in the program's own memory */
};

/* Gives a block to a view that has no pointer yet. `queue` is the map's queue if that is in-order,
 * and otherwise NULL. False if the host is out of memory. */
bool views_give_block(struct object *object, struct view *view, cl_command_queue queue);

/* Keeps a copy of the view. */
void views_add(struct object *object, const struct view *view);
/* Removes the view that has this pointer, and copies it to `out`. False if there is none. */
bool views_take(struct object *object, const void *pointer, struct view *out);
cl_uint views_count(const struct object *object);

/* Frees a view's block for reuse when the `unmap` event completes, or at once if `unmap` is NULL.
 * `queue` is as for views_give_block. */
void views_retire(struct object *object, const struct view *view, cl_command_queue queue,
                  cl_event unmap);

#endif
