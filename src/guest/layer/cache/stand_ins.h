/* After a hit, the user's code still holds the cl_program that it created, which the runtime has
 * not built. The stand-in is a second cl_program, made from the cached binary. This stage sends
 * each call to whichever of the two can answer it, so that they look like one. */
#ifndef GUEST_LAYER_CACHE_STAND_INS_H
#define GUEST_LAYER_CACHE_STAND_INS_H

#include "guest/layer/cache/keys.h"

struct stand_in {
    cl_program handle; /* after a link, the same as the program's handle */
    struct table answers;
    enum request_kind kind; /* of the request that the hit skipped */
    char *options;          /* of that request; or NULL */
    bool was_rebuilt;       /* if so, only the answers about its kernels are still valid */
};

/* Takes over a reference to `handle`, the stand-in. `content` is the entry that it was made
 * from. */
void stand_ins_set(struct program *program, cl_program handle, const struct text *content,
                   const struct request *request);
/* The stand-in must have no kernels left. */
void stand_ins_drop(struct program *program);
/* Returns the cl_program that has the code: the stand-in if there is one, and otherwise
 * `handle`. */
cl_program stand_ins_built(cl_program handle);

void stand_ins_attach(struct api *api);

#endif
