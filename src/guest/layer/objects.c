#include "guest/layer/objects.h"

#include "guest/layer/system.h"
#include "guest/layer/text.h"

#include <stdatomic.h>
#include <stdlib.h>

static struct table objects;
static uint64_t serials;
static _Atomic uint64_t memory_in_use;

void (*objects_on_context_end)(const struct object *context);

struct object *objects_find_locked(const void *handle, enum object_kind kind)
{
    struct object *object = table_find(&objects, (uintptr_t)handle);
    return object && object->kind == kind ? object : NULL;
}

struct object *objects_find(const void *handle, enum object_kind kind)
{
    system_lock(LOCK_OBJECTS);
    struct object *object = objects_find_locked(handle, kind);
    system_unlock(LOCK_OBJECTS);
    return object;
}

struct object *objects_add_locked(const void *handle, struct object object)
{
    struct object *added = zeroed(sizeof *added);
    *added = object;
    added->holders = 1;
    added->serial = ++serials;
    if (object.parent) {
        object.parent->holders++;
        added->client = object.parent->client;
        if (object.kind == OBJECT_KERNEL)
            object.parent->program.kernels++;
    }
    if (object.kind == OBJECT_MEMORY)
        memory_in_use += object.memory.charge;
    /* Drop any older object with this handle. A stage can hold an object after the runtime has
     * freed it and reused its handle. */
    table_take(&objects, (uintptr_t)handle);
    table_add(&objects, &added->node, (uintptr_t)handle);
    return added;
}

struct object *objects_add(const void *handle, struct object object)
{
    system_lock(LOCK_OBJECTS);
    struct object *added = objects_add_locked(handle, object);
    system_unlock(LOCK_OBJECTS);
    return added;
}

void objects_retain(const void *handle, enum object_kind kind)
{
    system_lock(LOCK_OBJECTS);
    struct object *object = objects_find_locked(handle, kind);
    if (object)
        object->holders++;
    system_unlock(LOCK_OBJECTS);
}

void objects_release_locked(struct object *object)
{
    for (struct object *parent; object && !--object->holders; object = parent) {
        parent = object->parent;
        if (table_find(&objects, object->node.key) == object)
            table_take(&objects, object->node.key);
        if (object->kind == OBJECT_MEMORY)
            memory_in_use -= object->memory.charge;
        if (object->kind == OBJECT_PROGRAM)
            free(object->program.source), free(object->program.options),
                free(object->program.refusal), free(object->program.constants),
                free(object->program.recipe.data);
        if (object->kind == OBJECT_CONTEXT && objects_on_context_end)
            objects_on_context_end(object);
        for (cl_uint i = 0; object->kind == OBJECT_KERNEL && i < object->kernel.argument_count; i++)
            free(object->kernel.arguments[i].value.data);
        if (object->kind == OBJECT_KERNEL && parent)
            parent->program.kernels--;
        if (object->kind == OBJECT_KERNEL)
            free(object->kernel.name), free(object->kernel.arguments);
        free(object);
    }
}

void objects_release(const void *handle, enum object_kind kind)
{
    system_lock(LOCK_OBJECTS);
    objects_release_locked(objects_find_locked(handle, kind));
    system_unlock(LOCK_OBJECTS);
}

enum client objects_client(const void *handle, enum object_kind kind)
{
    const struct object *object = objects_find(handle, kind);
    return object && object->client != CLIENT_OPENCL ? object->client : client_calling();
}

uint64_t objects_memory_in_use(void)
{
    return memory_in_use;
}
