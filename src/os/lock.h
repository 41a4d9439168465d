/* Locks on folders. They leave no file behind, and end with the process. */
#ifndef OS_LOCK_H
#define OS_LOCK_H

#include "base/err.h"

enum lock_mode { LOCK_MODE_NONE, LOCK_MODE_SHARED, LOCK_MODE_EXCLUSIVE };

/* With `wait` false, a lock that another process holds gives false and ERR_NONE. Locking a folder
 * again is fine. To go from shared to exclusive, the shared lock is released first. */
bool lock_take(const char *folder, enum lock_mode mode, bool wait, struct err *e);
enum lock_mode lock_held(const char *folder);
void lock_release(const char *folder);

/* Lets child processes inherit the lock, so that it lasts until the last of them ends. */
void lock_pass_on(const char *folder);

#endif
