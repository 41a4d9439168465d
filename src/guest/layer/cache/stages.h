/* The cache's stages. A runtime gets one of the first two. */
#ifndef GUEST_LAYER_CACHE_STAGES_H
#define GUEST_LAYER_CACHE_STAGES_H

#include "guest/layer/api.h"

/* Keeps the binary of each build, and loads that in place of a later one. */
void kept_binaries_attach(struct api *api);

/* For a runtime that compiles at each launch too, into a cache of its own: keeps those files. */
void kept_files_attach(struct api *api);

/* For a runtime whose own cache overlooks headers: makes that one miss when a header has changed.
 */
void salt_attach(struct api *api);

#endif
