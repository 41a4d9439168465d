/* The cache's table of the programs that it could store: those from a source, from IL, or from a
 * link of such programs. The cache's stages lie below the layer's table of objects, so they need a
 * table of their own. */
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
    size_t kernels;        /* how many kernels its stand-in has */
    size_t holders;        /* those kernels, plus the user's references */
    struct text constants; /* each specialization constant that was set, in order */
    bool was_built;        /* the runtime itself has built it successfully */
    bool is_compiled;      /* compiled but not linked, by the request with `compiled_key` */
    struct digest compiled_key;
    struct stand_in *stand_in; /* belongs to stand_ins.c */
};

/* Returns NULL for an unknown handle. The result is valid while the caller holds a reference to the
 * handle. */
struct program *programs_find(cl_program handle);
/* Adds a program that a link has made. */
struct program *programs_add(cl_context context, cl_program handle);
void programs_release(struct program *program, bool is_by_kernel);

/* If set, this is called for each program that leaves the table, with no lock held. */
extern void (*programs_on_end)(struct program *program);

/* The stage that keeps the table up to date. It changes no call. */
void programs_attach(struct api *api);

#endif
