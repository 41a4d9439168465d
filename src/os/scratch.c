/* Temporary folders. Each is locked while in use, so a later run can tell which ones a killed
 * process left behind. */
#include "base/path.h"
#include "os/fs_native.h"
#include "os/interrupt.h"

static void sweep(const char *place)
{
    struct strings names = fs_list(place);
    LIST_EACH (const char, name, &names) {
        const char *path = str_starts(name, SCRATCH_PREFIX) ? path_join(place, name) : NULL;
        struct err ignored = {0};
        intptr_t lock = NO_LOCK;
        if (!path || lock_held(path) || !fs_is_own_folder(path) ||
            !fs_acquire_lock(path, LOCK_MODE_EXCLUSIVE, false, &lock, &ignored) || lock == NO_LOCK)
            continue;
        fs_remove_tree(path, &ignored);
        fs_release_lock(lock);
    }
}

bool fs_make_scratch(const char **out, struct err *e)
{
    interrupt_hold();
    /* Another run's clean-up may remove a new folder before we have locked it. */
    for (int tries = 0; tries < 10 && fs_new_scratch(out, e); tries++) {
        if (lock_take(*out, LOCK_MODE_EXCLUSIVE, false, e)) {
            sweep(path_parent(*out));
            return true;
        }
        fs_remove_if_empty(*out);
        e->kind = ERR_DISK;
    }
    *out = NULL;
    interrupt_release();
    return false;
}

void fs_drop_scratch(const char *folder)
{
    if (!folder)
        return;
    fs_remove_tree(folder, &(struct err){0});
    lock_release(folder);
    interrupt_release();
}
