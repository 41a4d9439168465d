#include "os/lock.h"

#include "os/fs_native.h"
#include "os/thread.h"

struct lock {
    const char *folder;
    enum lock_mode mode; /* LOCK_MODE_NONE once released */
    intptr_t handle;
};
LIST_TYPE(lock_list, struct lock);

static struct lock_list locks;

static struct lock *find(const char *folder)
{
    struct lock *found = NULL;
    thread_enter();
    LIST_EACH (struct lock, lock, &locks)
        if (lock->mode && str_equal(lock->folder, folder))
            found = lock;
    thread_leave();
    return found;
}

enum lock_mode lock_held(const char *folder)
{
    const struct lock *lock = find(folder);
    return lock ? lock->mode : LOCK_MODE_NONE;
}

bool lock_take(const char *folder, enum lock_mode mode, bool wait, struct err *e)
{
    if (lock_held(folder) >= mode)
        return true;
    lock_release(folder);
    struct lock *lock = MEM_NEW(struct lock);
    *lock = (struct lock){folder, .mode = mode};
    if (!fs_acquire_lock(folder, mode, wait, &lock->handle, e))
        return false;
    thread_enter();
    list_add(&locks, lock);
    thread_leave();
    return true;
}

void lock_release(const char *folder)
{
    struct lock *lock = find(folder);
    if (lock) {
        fs_release_lock(lock->handle);
        thread_enter();
        lock->mode = LOCK_MODE_NONE;
        thread_leave();
    }
}

void lock_pass_on(const char *folder)
{
    struct lock *lock = find(folder);
    if (lock)
        fs_inherit_lock(&lock->handle);
}
