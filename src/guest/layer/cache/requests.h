/* What kept_binaries.c and kept_files.c share: turning builds, compiles and links into requests,
 * and counting the outcomes. */
#ifndef GUEST_LAYER_CACHE_REQUESTS_H
#define GUEST_LAYER_CACHE_REQUESTS_H

#include "guest/layer/cache/keys.h"
#include "like/record_format.h"

/* Intercepts the three calls. `serve` gets each request that the cache could store, and the
 * request's program never has a stand-in at that point. For a link, `serve` must set the request's
 * `handle`. */
void requests_attach(struct api *api, cl_int (*serve)(struct request *request));
/* Passes a request on to the runtime. */
cl_int requests_pass_on(struct request *request);

/* Updates the program's state after a request. `has_built` says that the runtime itself did the
 * work. `key` is the request's key if it has one and has succeeded, and otherwise NULL. */
void requests_note_program(const struct request *request, bool has_built, const struct key *key);

/* These count an outcome in the job's record. `reason` is "" unless the outcome is CACHE_BYPASS. */
void requests_count(enum cache_outcome outcome, const char *reason);
void requests_count_hit(double seconds_saved);

#define FAILED_BUILD "it did not build"
#define CHANGED_HEADER "a header changed during the build"

#endif
