/* What the cache's two kinds of stage share: they take builds, compiles and links as requests, and
 * count what became of each. */
#ifndef GUEST_LAYER_CACHE_REQUESTS_H
#define GUEST_LAYER_CACHE_REQUESTS_H

#include "guest/layer/cache/keys.h"
#include "like/record_format.h"

/* Has `serve` called for those that the cache could keep, on a program with no stand-in. For a
 * link, it sets `handle`. */
void requests_attach(struct api *api, cl_int (*serve)(struct request *request));
/* Hands one to the runtime. */
cl_int requests_pass_on(struct request *request);

/* Notes what a program is now. `has_built` is for the runtime's own work. `key` is that of the
 * request, which has succeeded; or NULL. */
void requests_note_program(const struct request *request, bool has_built, const struct key *key);

/* For the job's record. `reason` is for CACHE_BYPASS, and else "". */
void requests_count(enum cache_outcome outcome, const char *reason);
void requests_count_hit(double seconds_saved);

#define FAILED_BUILD "it did not build"
#define CHANGED_HEADER "a header changed meanwhile"

#endif
