/* Stores and restores the files that a runtime writes to its own cache, for builds and for
 * launches.
 *
 * The runtime gets an empty, private folder for this process, and never sees our cache's folder. An
 * entry holds the subfolders that one build made there, with the files that launches have added
 * since. In a list of folders, a NUL follows each path. */
#ifndef GUEST_LAYER_CACHE_OWN_FILES_H
#define GUEST_LAYER_CACHE_OWN_FILES_H

#include "guest/layer/cache/hash.h"
#include "guest/layer/text.h"

/* Makes the private folder, and returns its path. Returns NULL if there can be none; no entry may
 * then be restored or stored. */
const char *own_files_open(void);

/* Copies the entry's files into the private folder, the first time that this process asks for the
 * key. If that has succeeded, appends the entry's other parts to `others`. On later calls their
 * build time reads as 0, since the runtime's own cache would have saved that time too. */
void own_files_restore(const struct digest *key, struct text *others);

/* The folders that the runtime has made since the last call. */
struct text own_files_take_new(void);
/* Appends the folder's `entry_file`, which holds the program's compiled code. */
bool own_files_read_code(const char *folder, struct text *code);
/* Replaces the folder `alias` by a link to `folder`. Adds a part to `others`, so that each restore
 * makes the link again. */
bool own_files_add_alias(const char *alias, const char *folder, struct text *others);

/* Stores the folders and the other parts as the key's entry, now and whenever the files change.
 * own_files_restore must have been called for the key. */
bool own_files_keep(const struct digest *key, const struct text *folders,
                    const struct text *others);
/* Stores each entry whose files have changed. It does nothing if it has looked very recently. */
void own_files_look(void);

#endif
