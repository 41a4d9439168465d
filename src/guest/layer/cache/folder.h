/* The cache's folder: a file for each key, within a limit of size. Any number of processes may use
 * it at once, with no lock. */
#ifndef GUEST_LAYER_CACHE_FOLDER_H
#define GUEST_LAYER_CACHE_FOLDER_H

#include "guest/layer/cache/hash.h"
#include "guest/layer/text.h"

/* Appends what was stored under the key. False, with nothing added, unless that is as it was
 * stored. */
bool folder_load(const struct digest *key, struct text *content);
bool folder_store(const struct digest *key, const struct text *content);

#endif
