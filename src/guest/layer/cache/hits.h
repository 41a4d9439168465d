/* Turns a built program into parts of an entry, and those parts into a stand-in (stand_ins.h). */
#ifndef GUEST_LAYER_CACHE_HITS_H
#define GUEST_LAYER_CACHE_HITS_H

#include "guest/layer/cache/keys.h"

/* Adds the binary, the kernels' names and the answers (answers.h) of a successful request to
 * `content`. The runtime must be able to load `binary` as the same program. */
bool hits_describe(const struct api *api, const struct request *request, const struct key *key,
                   const struct text *binary, struct text *content);

/* Serves the request from an entry, but does not call its callback. `start` is the time at which
 * the request came. Returns the stand-in. If the entry has no binary, or the runtime rejects it,
 * returns NULL and changes nothing. */
cl_program hits_take(const struct api *api, struct request *request, const struct key *key,
                     const struct text *content, double start);

#endif
