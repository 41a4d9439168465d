/* From a program that the runtime has built to parts of an entry, and from those to a stand-in. */
#ifndef GUEST_LAYER_CACHE_HITS_H
#define GUEST_LAYER_CACHE_HITS_H

#include "guest/layer/cache/keys.h"

/* For a request that has succeeded. The runtime must take `binary` for the same program. */
bool hits_describe(const struct api *api, const struct request *request, const struct key *key,
                   const struct text *binary, struct text *content);

/* Serves the request, which came at `start`, but for its callback. Gives the stand-in; or NULL,
 * with nothing changed, if the entry has no binary or the runtime does not take it. */
cl_program hits_take(const struct api *api, struct request *request, const struct key *key,
                     const struct text *content, double start);

#endif
