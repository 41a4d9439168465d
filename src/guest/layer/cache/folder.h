/* The cache's folder, which has one file for each key and a limit on its total size. Any number of
 * processes may use it at once, with no lock. */
#ifndef GUEST_LAYER_CACHE_FOLDER_H
#define GUEST_LAYER_CACHE_FOLDER_H

#include "guest/layer/cache/hash.h"
#include "guest/layer/text.h"

/* Appends what was stored under the key. If the entry is missing or damaged, it appends nothing and
 * returns false. */
bool folder_load(const struct digest *key, struct text *content);
bool folder_store(const struct digest *key, const struct text *content);

#endif
