/* The cache's stages. A runtime gets one of the first two. */
#ifndef GUEST_LAYER_CACHE_STAGES_H
#define GUEST_LAYER_CACHE_STAGES_H

#include "guest/layer/api.h"

/* Stores the binary of each build, and loads it instead of repeating that build. */
void kept_binaries_attach(struct api *api);

/* For a runtime that also compiles at each launch, into a cache of its own. Stores the files of
 * that cache. */
void kept_files_attach(struct api *api);

/* For a runtime whose own cache overlooks headers. Makes that cache miss when a header has
 * changed. */
void salt_attach(struct api *api);

#endif
