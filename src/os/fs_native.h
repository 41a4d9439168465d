/* What each system supplies so that fs.c can build the rest of fs.h. */
#ifndef OS_FS_NATIVE_H
#define OS_FS_NATIVE_H

#include "os/fs.h"
#include "os/lock.h"

/* These succeed if the folder exists already, or the path is gone already. */
bool fs_make_folder(const char *folder, struct err *e);
bool fs_remove_one(const char *path, struct err *e);

enum { NO_LOCK = -1 }; /* the handle on a file system that has no locks */
bool fs_acquire_lock(const char *folder, enum lock_mode mode, bool wait, intptr_t *lock,
                     struct err *e);
void fs_release_lock(intptr_t lock);
void fs_inherit_lock(intptr_t *lock);

/* Exchanges two paths atomically. False if the system cannot. */
bool fs_swap(const char *path, const char *other);
/* Renames a folder. Succeeds without doing so where the folder can never be renamed, as in a layer
 * of a container's image. */
bool fs_move_aside(const char *path, const char *to, struct err *e);

#define SCRATCH_PREFIX "ocl-setup-scratch-"
bool fs_new_scratch(const char **out, struct err *e);
bool fs_is_own_folder(const char *path);

#endif
