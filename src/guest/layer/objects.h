/* The table of the program's OpenCL objects, keyed by handle. track.c adds and removes them. Other
 * stages read them, and keep their own state in them.
 *
 * An object stays in the table while the program holds it or one of its children. So a stage that
 * looks up a call's arguments may use those objects until the call returns. */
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
    uint64_t charge;           /* how many bytes of the device's memory it uses */
    struct guard *guard;       /* of a whole buffer; belongs to sanitize/ */
    /* The rest belongs to memory/. */
    bool is_separate;         /* kept apart from the host's memory; if not, the runtime maps it */
    cl_mem_flags host_access; /* the CL_MEM_HOST_* flag that applies to it, or 0 */
    char *host;               /* the program's own memory, with CL_MEM_USE_HOST_PTR */
    size_t row_pitch, slice_pitch; /* of an image in `host` */
    struct maps *maps;             /* under LOCK_MAPS */
};

#define CONSTANT_FORMAT "%s:%u" /* a kernel's name and an argument's index */

struct program_state {
    char *source;       /* NULL if it has none */
    size_t kernels;     /* how many of its kernels exist; under LOCK_OBJECTS */
    struct text recipe; /* of its last build; belongs to sanitize/, under LOCK_OBJECTS */
    /* The rest belongs to compiler/, under LOCK_OBJECTS. */
    char *options;           /* of its last build, as the program gave them */
    char *refusal;           /* the log of that build, if the layer made it fail */
    bool hides_arg_info;     /* that build's options did not ask for -cl-kernel-arg-info */
    bool may_have_constants; /* its source suggests that a kernel has a constant argument */
    /* The constant arguments that its binary lists, each in CONSTANT_FORMAT and separated by
     * spaces; or NULL. */
    char *constants;
};

struct argument {
    cl_kernel_arg_address_qualifier space; /* 0 if the runtime does not tell */
    cl_kernel_arg_access_qualifier access;
    bool is_sampler, is_pipe;
    /* From the last call that set the argument */
    size_t size;
    bool is_local;
    size_t buffer_size; /* of a constant argument */
    /* The rest is kept only for sanitize/. */
    enum { BOUND_NOTHING, BOUND_VALUE, BOUND_MEMORY, BOUND_SAMPLER, BOUND_SVM, BOUND_USM } bound;
    struct text value; /* empty if the program gave none */
    uint64_t serial;   /* of the memory object that `value` names */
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

/* An event is in the table only if a stage keeps state for it. Under LOCK_OBJECTS. */
struct event_state {
    uint64_t serial;            /* it may wait for its queue's gates up to this serial number */
    cl_command_type shown_type; /* the command type to report, or 0 for the runtime's answer */
};

struct object {
    struct node node;
    enum object_kind kind;
    enum client client;    /* the client that created its context */
    struct object *parent; /* a context, buffer, program or queue; or NULL */
    uint64_t serial;       /* tells it from earlier objects that had the same handle */
    size_t holders;        /* its reference count; under LOCK_OBJECTS */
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
/* Adds a copy of `object` with one reference, and takes ownership of what it points to. */
struct object *objects_add(const void *handle, struct object object);
/* Both ignore a handle that is not in the table. */
void objects_retain(const void *handle, enum object_kind kind);
void objects_release(const void *handle, enum object_kind kind);

/* The same for a caller that holds LOCK_OBJECTS. */
struct object *objects_find_locked(const void *handle, enum object_kind kind);
struct object *objects_add_locked(const void *handle, struct object object);
void objects_release_locked(struct object *object);

/* The client that a call on this object counts as: SYCL or OpenMP if that created the context, and
 * otherwise the caller. A program can hand its own context to SYCL, or use SYCL's context
 * itself. */
enum client objects_client(const void *handle, enum object_kind kind);

/* The argument's value, read as a handle or a pointer. */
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

/* If set, this is called for each context that leaves the table, with LOCK_OBJECTS held. */
extern void (*objects_on_context_end)(const struct object *context);

/* The sum of `charge` over all memory objects. */
uint64_t objects_memory_in_use(void);

#endif
