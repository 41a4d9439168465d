/* A guard is a block of memory that reveals accesses outside the program's bytes:
 *
 *     fence | canaries | the program's bytes | canaries | fence
 *
 * A fence is a run of pages with no access, so touching it faults. The program's bytes lie as near
 * to the second fence as their alignment allows. Canaries are known bytes that fill the rest of the
 * pages, so a write there changes them. */
#ifndef GUEST_LAYER_SANITIZE_GUARDS_H
#define GUEST_LAYER_SANITIZE_GUARDS_H

#include "guest/layer/objects.h"

struct guard {
    char *start; /* of the program's bytes */
    size_t size;
    cl_mem_flags flags;           /* of a buffer, as it was asked for */
    const struct object *context; /* of SVM or USM, else NULL */
    char *base;                   /* the start of the whole block */
    /* The rest belongs to guards.c, under LOCK_GUARDS. */
    size_t length, fence; /* the size of the whole block, and of each fence (0 if it has none) */
    char *first, *end;    /* the start and end of what lies between the fences */
    size_t holders;
    bool is_broken; /* a fence has been opened */
    bool is_gone;   /* the memory has been given back to the runtime */
};

/* Makes a guard for a buffer, filled with a copy of `content`, or with poison if that is NULL.
 * Returns NULL if there is no memory. */
struct guard *guards_make(size_t size, const void *content);

/* For SVM and USM, which the runtime must allocate. guards_length says how many bytes to ask it
 * for. guards_lay_out makes a guard in that memory, even if `length` is only `size`. */
size_t guards_length(size_t size, size_t alignment);
struct guard *guards_lay_out(const struct object *context, void *base, size_t length, size_t size,
                             size_t alignment);
/* Opens the fences of SVM or USM, so that the runtime can free it, and releases the guard. */
void guards_lift(struct guard *guard);
/* The same for every allocation that a context still has. */
void guards_lift_all(const struct object *context);
bool guards_has_shared(const struct object *context);

/* Returns the guard whose block contains the address, or NULL. The caller must release it. It finds
 * all SVM and USM, but only those buffers that have fences. */
struct guard *guards_find(const void *address);
void guards_hold(struct guard *guard);
void guards_release(struct guard *guard);
/* Calls `visit` for each guard that guards_find can return. */
void guards_each(void (*visit)(struct guard *guard));

/* If a canary has changed, restores the canaries, stores the change's offset from `start`, and
 * returns true. Unless `thorough` is set, it skips those that lie far before the program's
 * bytes. */
bool guards_check(struct guard *guard, bool thorough, ptrdiff_t *offset);
/* If the address is in a fence, makes that fence accessible for good, and returns true. */
bool guards_open_fence(struct guard *guard, const char *address);

#endif
