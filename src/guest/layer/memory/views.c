#include "guest/layer/memory/views.h"

#include "guest/layer/system.h"
#include "guest/layer/text.h"

#include <stdlib.h>
#include <string.h>

/* A view has the same offset within a page as it would in a page-aligned buffer. A view that is
 * smaller than a page keeps its offset only modulo the widest vector. */
enum { PAGE = 4096, WIDEST_VECTOR = 128 };

/* Every field is under LOCK_MAPS. */
struct block {
    size_t size; /* of `bytes` */
    bool is_mapped, is_spare;
    unsigned unmaps;        /* how many of its unmaps have not completed */
    cl_command_queue queue; /* the in-order queue that has all of those unmaps, or NULL */
    char bytes[];
};

/* An object's views and its spare block. They last until the runtime destroys the memory object,
 * since a command may use a block until then. */
struct maps {
    struct table views;
    struct block *spare;
};

static void settle(struct block *block)
{
    if (!block || block->is_mapped || block->unmaps)
        return;
    if (block->is_spare)
        memset(block->bytes, POISON, block->size);
    else
        free(block);
}

static void drop_spare(struct maps *maps)
{
    if (maps->spare)
        maps->spare->is_spare = false;
    settle(maps->spare);
    maps->spare = NULL;
}

static void drop_view(void *node)
{
    struct view *view = node;
    if (view->block)
        view->block->is_mapped = false;
    settle(view->block);
    free(view);
}

static void CL_CALLBACK forget_maps(cl_mem mem, void *data)
{
    struct maps *maps = data;
    (void)mem;
    system_lock(LOCK_MAPS);
    table_clear(&maps->views, drop_view);
    drop_spare(maps);
    system_unlock(LOCK_MAPS);
    free(maps);
}

/* It returns with LOCK_MAPS held. */
static struct maps *lock_maps(struct object *object)
{
    system_lock(LOCK_MAPS);
    struct maps *maps = object->memory.maps;
    if (maps)
        return maps;
    maps = object->memory.maps = zeroed(sizeof *maps);
    system_unlock(LOCK_MAPS);
    runtime.core.clSetMemObjectDestructorCallback(objects_handle(object), forget_maps, maps);
    system_lock(LOCK_MAPS);
    return maps;
}

bool views_give_block(struct object *object, struct view *view, cl_command_queue queue)
{
    size_t alignment = view->size < PAGE ? WIDEST_VECTOR : PAGE, size = view->size + alignment;
    size_t offset = object->memory.offset + view->origin[0] * (object->memory.element ? 0 : 1);
    struct maps *maps = lock_maps(object);
    struct block *block = maps->spare;
    /* A spare with unfinished unmaps will do if they are in this in-order queue, since they then
     * complete before this map runs. */
    if (block && block->size >= size && block->size / 2 <= size &&
        (!block->unmaps || (queue && queue == block->queue))) {
        maps->spare = NULL;
        block->is_spare = false;
    } else {
        drop_spare(maps);
        if ((block = calloc(sizeof *block + size, 1)))
            block->size = size;
    }
    if (block) {
        block->is_mapped = true;
        view->pointer = block->bytes + (offset - (uintptr_t)block->bytes) % alignment;
    }
    system_unlock(LOCK_MAPS);
    view->block = block;
    return block;
}

void views_add(struct object *object, const struct view *view)
{
    struct view *copy = memcpy(zeroed(sizeof *copy), view, sizeof *copy);
    table_add(&lock_maps(object)->views, &copy->node, (uintptr_t)copy->pointer);
    system_unlock(LOCK_MAPS);
}

bool views_take(struct object *object, const void *pointer, struct view *out)
{
    struct view *view = table_take(&lock_maps(object)->views, (uintptr_t)pointer);
    system_unlock(LOCK_MAPS);
    if (!view)
        return false;
    *out = *view;
    free(view);
    return true;
}

cl_uint views_count(const struct object *object)
{
    system_lock(LOCK_MAPS);
    size_t count = object->memory.maps ? object->memory.maps->views.count : 0;
    system_unlock(LOCK_MAPS);
    return (cl_uint)count;
}

static void CL_CALLBACK end_unmap(cl_event event, cl_int state, void *data)
{
    struct block *block = data;
    (void)event, (void)state;
    system_lock(LOCK_MAPS);
    block->unmaps--;
    settle(block);
    system_unlock(LOCK_MAPS);
}

void views_retire(struct object *object, const struct view *view, cl_command_queue queue,
                  cl_event unmap)
{
    struct block *block = view->block;
    if (!block)
        return;
    struct maps *maps = lock_maps(object);
    drop_spare(maps);
    maps->spare = block;
    block->is_spare = true;
    block->is_mapped = false;
    if (unmap) {
        block->queue = !block->unmaps || block->queue == queue ? queue : NULL;
        block->unmaps++;
    }
    settle(block);
    system_unlock(LOCK_MAPS);
    if (unmap)
        runtime.core.clSetEventCallback(unmap, CL_COMPLETE, end_unmap, block);
}
