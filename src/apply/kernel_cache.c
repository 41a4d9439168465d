#include "apply/kernel_cache.h"

#include "base/text.h"
#include "os/fs.h"
#include "store/kernels.h"

/* Their entries go to the slot. Where nothing is in the way, the second kind is made, since CI
 * actions save those folders from where they were. */
#define KEPT_CACHES "pyopencl pytools"
#define AWAITED_CACHES "pip uv"

static bool tidy(const char *folder, struct tidying *tidying, struct events *events, struct err *e)
{
    if (!lock_take(folder, LOCK_MODE_EXCLUSIVE, false, &(struct err){0}))
        tidying->limit = 0;
    bool ok = kernels_tidy(folder, tidying, e);
    lock_release(folder);
    if (tidying->damaged)
        say_step(events, "Dropped %zu damaged entries from the kernel cache.", tidying->damaged);
    if (tidying->evicted)
        say_step(events, "Dropped the %zu oldest entries, to keep the kernel cache within %s.",
                 tidying->evicted, text_size(tidying->limit));
    return ok;
}

static bool link_to(const char *folder, const char *view, struct err *e)
{
    return writer_link((struct writer){0}, path_join(view, path_name(folder)), folder, e);
}

/* The same as the user's cache home, but for pyopencl's folders. So no other program's cache, which
 * may hold a token, is saved with the kernels. */
static bool make_cache_home(const char *view, const char *slot, struct err *e)
{
    const char *home = path_parent(path_parent(view));
    struct strings kept = str_split(KEPT_CACHES, " "), awaited = str_split(AWAITED_CACHES, " ");
    LIST_EACH (const char, name, &kept)
        if (!fs_make_folders(path_join(slot, name), e) || !link_to(path_join(slot, name), view, e))
            return false;
    LIST_EACH (const char, name, &awaited)
        fs_make_folders(path_join(home, name), &(struct err){0});
    struct strings names = fs_list(home);
    LIST_EACH (const char, name, &names)
        if (!str_equal(name, KERNELS_FOLDER) && fs_kind(path_join(view, name)) == FS_MISSING)
            link_to(path_join(home, name), view, &(struct err){0});
    return true;
}

bool kernel_cache_open(const struct step *step, struct events *events, struct err *e)
{
    const char *folder = path_parent(step->path);
    bool ok = fs_make_folders(folder, e) &&
              tidy(folder, &(struct tidying){step->limit, .slot = step->path}, events, e) &&
              lock_take(folder, LOCK_MODE_SHARED, true, e) && fs_make_folders(step->path, e) &&
              (fs_holds_programs(step->path) ||
               err_set(e, ERR_DISK, "%s is read-only, or cannot hold programs", step->path));
    if (!ok) {
        err_wrap(e, "cannot use the kernel cache");
        return err_fix(e,
                       "give --kernel-cache a folder that this user can write and run code from");
    }
    return !step->text || make_cache_home(step->text, step->path, e) ||
           err_fix(e, "set XDG_CACHE_HOME to a folder that this user can write");
}

uint64_t kernel_cache_close(const char *folder, const char *slot, uint64_t limit,
                            struct events *events)
{
    struct tidying tidying = {limit, .slot = slot};
    struct err e = {0};
    if (!tidy(folder, &tidying, events, &e))
        say_warning(events, "cannot tidy the kernel cache: %s", e.message);
    return tidying.size;
}
