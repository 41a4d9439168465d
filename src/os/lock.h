/* Locks on folders. They leave no file behind, and end with the process. */
#ifndef OS_LOCK_H
#define OS_LOCK_H

#include "base/err.h"

enum lock_mode { LOCK_MODE_NONE, LOCK_MODE_SHARED, LOCK_MODE_EXCLUSIVE };

/* With `wait` unset, a lock that is held elsewhere gives false and ERR_NONE. Locking a folder again
 * is fine; for a stronger mode, the weaker lock is released first. */
bool lock_take(const char *folder, enum lock_mode mode, bool wait, struct err *e);
enum lock_mode lock_held(const char *folder);
void lock_release(const char *folder);

/* Makes the lock last while the program that replaces us, or any of its children, runs. */
void lock_pass_on(const char *folder);

#endif
