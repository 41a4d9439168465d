/* Memory that shows an access outside it:
 *
 *     fence | canaries | the program's bytes | canaries | fence
 *
 * A fence is closed, so any access to it faults. The program's bytes lie as near to the second one
 * as their alignment allows. The canaries fill the rest of the pages, and show a write. */
#ifndef GUEST_LAYER_SANITIZE_GUARDS_H
#define GUEST_LAYER_SANITIZE_GUARDS_H

#include "guest/layer/objects.h"

struct guard {
    char *start; /* of the program's bytes */
    size_t size;
    cl_mem_flags flags;           /* of a buffer, as it was asked for */
    const struct object *context; /* of SVM or USM, else NULL */
    char *base;                   /* of the whole */
    /* The rest belongs to guards.c, under LOCK_GUARDS. */
    size_t length, fence; /* of the whole, and of each fence, or 0 */
    char *first, *end;    /* of what lies between the fences */
    size_t holders;
    bool is_broken; /* a fence has been opened */
    bool is_gone;   /* the memory is the runtime's again */
};

/* For a buffer. It has a copy of `content`, or else poison. NULL if there is no memory. */
struct guard *guards_make(size_t size, const void *content);

/* For SVM and USM, which the runtime must allocate. The first says how much to ask for. The second
 * takes that memory, even if its `length` is only `size`. */
size_t guards_length(size_t size, size_t alignment);
struct guard *guards_lay_out(const struct object *context, void *base, size_t length, size_t size,
                             size_t alignment);
/* Leaves that memory as the runtime gave it, and releases the guard. */
void guards_lift(struct guard *guard);
/* The same for all that a context still has. */
void guards_lift_all(const struct object *context);
bool guards_has_shared(const struct object *context);

/* Holds and gives the guard whose whole has the address, or NULL. It finds all SVM and USM, and the
 * buffers that have fences. */
struct guard *guards_find(const void *address);
void guards_hold(struct guard *guard);
void guards_release(struct guard *guard);
/* Calls `visit` for each that guards_find can give. */
void guards_each(void (*visit)(struct guard *guard));

/* If a canary has changed, it restores them and gives its offset from `start`. Unless it is
 * `thorough`, it looks only at those that are near. */
bool guards_check(struct guard *guard, bool thorough, ptrdiff_t *offset);
/* If the address is in a fence, it opens that for good. */
bool guards_open_fence(struct guard *guard, const char *address);

#endif
