/* The one table of the program's objects, by their handles. track.c adds and removes them; other
 * stages read them, and keep their own state in them.
 *
 * An object stays as long as the program holds it or one of its children. So a stage may use what
 * it has found for a call's own arguments until that call returns. */
#ifndef GUEST_LAYER_OBJECTS_H
#define GUEST_LAYER_OBJECTS_H

#include "guest/layer/api.h"
#include "guest/layer/client.h"
#include "guest/layer/table.h"
#include "guest/layer/text.h"

enum object_kind {
    OBJECT_CONTEXT,
    OBJECT_QUEUE,
    OBJECT_MEMORY,
    OBJECT_PROGRAM,
    OBJECT_KERNEL,
    OBJECT_EVENT,
    OBJECT_SAMPLER,
};

struct queue_state {
    bool is_out_of_order;
    /* The rest belongs to ordering/gates.c, under LOCK_OBJECTS. */
    uint64_t commands;
    unsigned waiters, flushed_holds;
    struct hold *first, *last, *first_unflushed;
    bool is_watched;
    struct object *next_watched;
};

struct memory_state {
    cl_mem_object_type type;
    size_t size;               /* of a buffer */
    size_t offset;             /* of a sub-buffer */
    size_t element, extent[3]; /* of an image: a pixel's size, and the largest region */
    uint64_t charge;           /* what it takes of the device's memory */
    struct guard *guard;       /* of a whole buffer; belongs to sanitize/ */
    /* The rest belongs to memory/. */
    bool is_separate;              /* from the host's memory; else the runtime maps it */
    cl_mem_flags host_access;      /* the CL_MEM_HOST_* flag that applies to it, or 0 */
    char *host;                    /* the program's own memory, with CL_MEM_USE_HOST_PTR */
    size_t row_pitch, slice_pitch; /* of an image there */
    struct maps *maps;             /* under LOCK_MAPS */
};

#define CONSTANT_FORMAT "%s:%u" /* a kernel's name and an argument's index */

struct program_state {
    char *source;       /* NULL if it has none */
    size_t kernels;     /* under LOCK_OBJECTS */
    struct text recipe; /* of its last build; belongs to sanitize/, under LOCK_OBJECTS */
    /* The rest belongs to compiler/, under LOCK_OBJECTS. */
    char *options;           /* of its last build, as the program gave them */
    char *refusal;           /* the log of that build, if we failed it */
    bool hides_arg_info;     /* the program did not ask for it */
    bool may_have_constants; /* arguments, by its source */
    char *constants;         /* those that its binary lists, between spaces; or NULL */
};

struct argument {
    cl_kernel_arg_address_qualifier space; /* 0 if the runtime does not tell */
    cl_kernel_arg_access_qualifier access;
    bool is_sampler, is_pipe;
    /* As it was last set */
    size_t size;
    bool is_local;
    size_t buffer_size; /* of a constant argument */
    /* The rest is kept only for sanitize/. */
    enum { BOUND_NOTHING, BOUND_VALUE, BOUND_MEMORY, BOUND_SAMPLER, BOUND_SVM, BOUND_USM } bound;
    struct text value; /* empty if the program gave none */
    uint64_t serial;   /* of the object whose handle that is */
};

struct kernel_state {
    char *name;
    size_t largest_group, required_group[3];
    cl_ulong own_local_size;
    cl_uint argument_count;
    struct argument *arguments;
    struct record_entry *_Atomic launches; /* belongs to count.c */
    struct sample *_Atomic sample;         /* belongs to sanitize/ */
};

/* An event is in the table only if a stage has something to say about it. Under LOCK_OBJECTS. */
struct event_state {
    uint64_t serial;            /* it can be behind the gates of its queue up to this one */
    cl_command_type shown_type; /* or 0 for the runtime's answer */
};

struct object {
    struct node node;
    enum object_kind kind;
    enum client client;    /* that made its context */
    struct object *parent; /* a context, buffer, program or queue; or NULL */
    uint64_t serial;       /* tells it from another object that has had its handle */
    size_t holders;        /* under LOCK_OBJECTS */
    union {
        struct queue_state queue;
        struct memory_state memory;
        struct program_state program;
        struct kernel_state kernel;
        struct event_state event;
    };
};

static inline void *objects_handle(const struct object *object)
{
    return (void *)object->node.key; /* NOLINT(performance-no-int-to-ptr) */
}

/* NULL if the table has no object of that kind for the handle. */
struct object *objects_find(const void *handle, enum object_kind kind);
/* Takes a copy of `object`, and what it points to. The program then holds it once. */
struct object *objects_add(const void *handle, struct object object);
/* They ignore a handle that is not in the table. */
void objects_retain(const void *handle, enum object_kind kind);
void objects_release(const void *handle, enum object_kind kind);

/* The same for a caller that holds LOCK_OBJECTS. */
struct object *objects_find_locked(const void *handle, enum object_kind kind);
struct object *objects_add_locked(const void *handle, struct object object);
void objects_release_locked(struct object *object);

/* Whose a call on this object is. A program can hand its own context to SYCL, and the other way. */
enum client objects_client(const void *handle, enum object_kind kind);

/* The handle or pointer that an argument's value is. */
static inline void *objects_bound(const struct argument *argument)
{
    return *(void **)argument->value.data;
}

/* The buffer whose memory a sub-buffer or an image uses; else the object itself. */
static inline const struct object *objects_whole(const struct object *object)
{
    while (object->parent && object->parent->kind == OBJECT_MEMORY)
        object = object->parent;
    return object;
}

/* If set, it is told of each context that leaves the table, with LOCK_OBJECTS held. */
extern void (*objects_on_context_end)(const struct object *context);

/* The sum of the charges. */
uint64_t objects_memory_in_use(void);

#endif
