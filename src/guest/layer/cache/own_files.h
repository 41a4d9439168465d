/* The files that a runtime keeps of its programs and their launches.
 *
 * It gets an empty folder for this process alone, and never sees the cache's. An entry holds the
 * folders that a build has made in there, with what launches have added since. A list of folders
 * has a NUL after each. */
#ifndef GUEST_LAYER_CACHE_OWN_FILES_H
#define GUEST_LAYER_CACHE_OWN_FILES_H

#include "guest/layer/cache/hash.h"
#include "guest/layer/text.h"

/* Makes that folder, and gives its path. NULL if there can be none; the rest then does not apply.
 */
const char *own_files_open(void);

/* Puts the entry's files in place, once. Appends its other parts, if all went well. If this process
 * has had it before, it sets their time to 0: the runtime would have spared itself that too. */
void own_files_restore(const struct digest *key, struct text *others);

/* The folders that the runtime has made since the last call. */
struct text own_files_take_new(void);
/* Appends the file that marks a folder, which is the program's code. */
bool own_files_read_code(const char *folder, struct text *code);
/* Replaces the first folder by a link to the second, now and at each restore of these parts. */
bool own_files_add_alias(const char *alias, const char *folder, struct text *others);

/* Stores them as the key's entry, which has been restored, and again whenever they have changed. */
bool own_files_keep(const struct digest *key, const struct text *folders,
                    const struct text *others);
/* Looks for such changes, unless it has just done so. */
void own_files_look(void);

#endif
