/* After a hit, the program still holds the handle that it made, which the runtime has not built. A
 * second program, from the cached binary, stands in for it. This stage sends each call to the one
 * that can answer it, so that the two look like one. */
#ifndef GUEST_LAYER_CACHE_STAND_INS_H
#define GUEST_LAYER_CACHE_STAND_INS_H

#include "guest/layer/cache/keys.h"

struct stand_in {
    cl_program handle; /* after a link, the program's own */
    struct table answers;
    enum request_kind kind; /* of what it stands for */
    char *options;          /* of that; or NULL */
    bool was_rebuilt;       /* only its kernels' answers still hold */
};

/* Takes over a reference to `handle`. `content` is that of its entry. */
void stand_ins_set(struct program *program, cl_program handle, const struct text *content,
                   const struct request *request);
/* It must have no kernels. */
void stand_ins_drop(struct program *program);
/* The program that has the code: the stand-in if there is one. */
cl_program stand_ins_built(cl_program handle);

void stand_ins_attach(struct api *api);

#endif
