/* What the cache knows of the programs that it could keep: those from a source, from IL, and from a
 * link of such. Its stages lie below the table of objects, so they have this one. */
#ifndef GUEST_LAYER_CACHE_PROGRAMS_H
#define GUEST_LAYER_CACHE_PROGRAMS_H

#include "guest/layer/cache/hash.h"
#include "guest/layer/table.h"
#include "guest/layer/text.h"

struct program {
    struct node node;
    cl_program handle;
    cl_context context;
    /* These three never change. */
    struct digest content; /* of its source or IL */
    char *source;          /* NULL if it has none */
    const char *doubt;     /* why it cannot have a key; or NULL */

    /* The rest is under LOCK_CACHE. */
    size_t kernels;        /* of its stand-in */
    size_t holders;        /* those, and the program's own references */
    struct text constants; /* each specialization that was set, in order */
    bool was_built;        /* by the runtime itself, with success */
    bool is_compiled;      /* and not linked; then `compiled_key` says how */
    struct digest compiled_key;
    struct stand_in *stand_in; /* belongs to stand_ins.c */
};

/* It stays as long as the caller's reference to the handle does. NULL if it is not known. */
struct program *programs_find(cl_program handle);
/* For a program that a link has made. */
struct program *programs_add(cl_context context, cl_program handle);
void programs_release(struct program *program, bool is_by_kernel);

/* If set, it is told of each program that leaves the table, with no lock held. */
extern void (*programs_on_end)(struct program *program);

/* The stage that keeps the table up to date. It changes no call. */
void programs_attach(struct api *api);

#endif
