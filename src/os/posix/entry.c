#include "os/posix/entry.h"

#include "base/path.h"
#include "os/fs.h"
#include "os/posix/errors.h"
#include "os/sys.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#ifndef O_PATH
#define O_PATH O_RDONLY
#define st_ctim st_ctimespec
#endif

enum { MOST_LINKS = 40 };

struct walk {
    int folder; /* the open folder that the walk has reached, or -1 after a failure */
    unsigned links;
    const char *planted;
};

bool entry_owner_is_trusted(unsigned long id)
{
    const char *sudoer = sys_is_root() ? sys_env("SUDO_UID") : NULL;
    return id == 0 || id == geteuid() || (sudoer && id == strtoul(sudoer, NULL, 10));
}

static void move_to(struct walk *walk, int folder)
{
    int code = errno;
    if (walk->folder >= 0)
        close(walk->folder);
    walk->folder = folder;
    errno = code;
}

/* The target, if `name` is a link and stayed the same one while it was read. */
static const char *read_link(int folder, const char *name, uid_t *owner)
{
    struct stat before, after;
    char target[PATH_MAX];
    if (fstatat(folder, name, &before, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISLNK(before.st_mode))
        return NULL;
    ssize_t length = readlinkat(folder, name, target, sizeof target);
    *owner = before.st_uid;
    bool same = length > 0 && fstatat(folder, name, &after, AT_SYMLINK_NOFOLLOW) == 0 &&
                after.st_ino == before.st_ino && after.st_uid == before.st_uid &&
                after.st_ctim.tv_nsec == before.st_ctim.tv_nsec;
    return same ? str_slice(target, (size_t)length) : NULL;
}

/* Opens one folder at a time, so that nobody can swap a part of the path between its check and its
 * use. */
static void descend(struct walk *walk, const char *path)
{
    const int flags = O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
    if (*path == '/' || walk->folder == AT_FDCWD)
        move_to(walk, open(*path == '/' ? "/" : ".", flags));
    char name[NAME_MAX + 2];
    for (const char *at = path; walk->folder >= 0 && *(at += strspn(at, "/"));) {
        size_t length = strcspn(at, "/");
        snprintf(name, sizeof name, "%.*s", (int)length, at);
        at += length;
        int next = openat(walk->folder, name, flags);
        uid_t owner = 0;
        const char *target = next < 0 ? read_link(walk->folder, name, &owner) : NULL;
        if (!target || ++walk->links > MOST_LINKS) {
            move_to(walk, next);
            continue;
        }
        struct stat reached;
        bool exists = fstatat(walk->folder, name, &reached, 0) == 0; /* for a link to a file */
        descend(walk, target);
        exists = walk->folder >= 0 ? fstat(walk->folder, &reached) == 0 : exists;
        if (!entry_owner_is_trusted(owner) && (!exists || reached.st_uid != owner)) {
            walk->planted = str_slice(path, (size_t)(at - path));
            errno = EACCES;
            move_to(walk, -1);
        }
    }
}

static bool refuse(const char *link, struct err *e)
{
    err_set(e, ERR_DISK, "%s is another user's link to something that is not theirs", link);
    return err_fix(e, "remove that link, or use a folder that only you can write");
}

bool fs_has_no_planted_link(const char *path, struct err *e)
{
    struct walk walk = {.folder = AT_FDCWD};
    descend(&walk, path);
    move_to(&walk, -1);
    return !walk.planted || refuse(walk.planted, e);
}

bool entry_open(const char *path, const char *action, struct entry *out, struct err *e)
{
    *out = (struct entry){AT_FDCWD, path, path, action};
    if (!sys_is_root())
        return true;
    struct walk walk = {.folder = AT_FDCWD};
    descend(&walk, path_parent(path));
    out->folder = walk.folder;
    out->name = path_name(path);
    int code = errno;
    bool ok =
        walk.folder >= 0 || (walk.planted ? refuse(walk.planted, e) : fail_errno(e, action, path));
    errno = code;
    return ok;
}

bool entry_close(struct entry *entry, bool done, struct err *e)
{
    bool ok = done || fail_errno(e, entry->action, entry->path);
    if (entry->folder >= 0)
        close(entry->folder);
    return ok;
}
