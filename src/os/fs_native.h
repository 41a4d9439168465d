/* What each system supplies so that fs.c can build the rest of fs.h. */
#ifndef OS_FS_NATIVE_H
#define OS_FS_NATIVE_H

#include "os/fs.h"

/* A folder that exists already, or a path that is gone already, is fine. */
bool fs_make_folder(const char *folder, struct err *e);
bool fs_remove_one(const char *path, struct err *e);

bool fs_acquire_lock(const char *folder, bool wait, intptr_t *lock, struct err *e);
void fs_release_lock(intptr_t lock);

/* For replacing a file in one step: a free name beside it, and the rename or clean-up. */
const char *fs_fresh_sibling(const char *path);
bool fs_put_in_place(const char *temporary, const char *path, bool ok, struct err *e);

#endif
