/* Names, folders, ownership and locks. */
#include "base/path.h"
#include "os/fs_native.h"
#include "os/posix/errors.h"
#include "os/sys.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#ifndef ST_NOEXEC
#define ST_NOEXEC 0 /* macOS does not report it here */
#endif

static enum fs_kind kind_of(const char *path, int flags)
{
    struct stat info;
    if (fstatat(AT_FDCWD, path, &info, flags) != 0)
        return FS_MISSING;
    if (S_ISREG(info.st_mode))
        return FS_FILE;
    return S_ISDIR(info.st_mode) ? FS_FOLDER : S_ISLNK(info.st_mode) ? FS_LINK : FS_OTHER;
}

enum fs_kind fs_kind(const char *path)
{
    return kind_of(path, AT_SYMLINK_NOFOLLOW);
}

enum fs_kind fs_kind_followed(const char *path)
{
    return kind_of(path, 0);
}

uint64_t fs_size(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 ? (uint64_t)info.st_size : 0;
}

char *fs_resolve(const char *path)
{
    char *real = realpath(path, NULL);
    if (real) {
        char *copy = str_copy(real);
        free(real);
        return copy;
    }
    const char *parent = path_parent(path), *name = path_name(path);
    if (str_equal(parent, path))
        return str_copy(path);
    char *above = fs_resolve(parent);
    if (!*name || str_equal(name, "."))
        return above;
    return str_equal(name, "..") ? path_parent(above) : path_join(above, name);
}

char *fs_link_target(const char *path)
{
    char target[PATH_MAX];
    ssize_t length = readlink(path, target, sizeof target);
    return length < 0 ? NULL : str_slice(target, (size_t)length);
}

bool fs_can_write(const char *folder)
{
    enum fs_kind kind = fs_kind_followed(folder);
    if (kind == FS_MISSING && !str_equal(path_parent(folder), folder))
        return fs_can_write(path_parent(folder));
    return kind == FS_FOLDER && access(folder, W_OK | X_OK) == 0;
}

bool fs_holds_programs(const char *folder)
{
    if (fs_kind(folder) == FS_MISSING && !str_equal(path_parent(folder), folder))
        return fs_holds_programs(path_parent(folder));
    struct statvfs mount;
    if (statvfs(folder, &mount) != 0 || (mount.f_flag & ST_NOEXEC) || !mount.f_bavail)
        return false;
#ifdef O_TMPFILE
    int fd = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
    return fd >= 0 && close(fd) == 0;
#else
    return fs_can_write(folder);
#endif
}

const char *fs_blocked_part(const char *path)
{
    if (access(path, R_OK) == 0 || errno != EACCES)
        return NULL;
    /* What cannot even be looked at lies below the part that is closed. */
    const char *target = fs_link_target(path);
    if (target && fs_kind_followed(path) == FS_MISSING)
        return fs_blocked_part(*target == '/' ? target : path_join(path_parent(path), target));
    while (fs_kind(path) == FS_MISSING && !str_equal(path_parent(path), path))
        path = path_parent(path);
    return path;
}

unsigned fs_mode(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 ? info.st_mode & 07777 : 0;
}

bool fs_set_mode(const char *path, unsigned mode, struct err *e)
{
    return chmod(path, mode) == 0 || fail_errno(e, "change the mode of", path);
}

static bool is_trusted(unsigned long id)
{
    const char *sudoer = sys_is_root() ? sys_env("SUDO_UID") : NULL;
    return id == 0 || id == geteuid() || (sudoer && id == strtoul(sudoer, NULL, 10));
}

const char *fs_unsafe_part(const char *folder)
{
    for (const char *part = folder;; part = path_parent(part)) {
        struct stat info;
        if (stat(part, &info) == 0) {
            /* A group numbered like its owner is that user's private group. */
            bool shared = (info.st_mode & S_IWOTH) ||
                          ((info.st_mode & S_IWGRP) && info.st_gid != info.st_uid);
            bool sticky_parent = part != folder && (info.st_mode & S_ISVTX);
            if (!is_trusted(info.st_uid) || (shared && !sticky_parent))
                return part;
        }
        if (str_equal(path_parent(part), part))
            return NULL;
    }
}

struct list fs_list(const char *folder)
{
    struct list names = {0};
    DIR *listing = opendir(folder);
    if (!listing)
        return names;
    for (struct dirent *entry; (entry = readdir(listing));)
        if (!str_equal(entry->d_name, ".") && !str_equal(entry->d_name, ".."))
            list_add(&names, str_copy(entry->d_name));
    closedir(listing);
    str_sort(&names);
    return names;
}

bool fs_rename(const char *from, const char *to, struct err *e)
{
    return rename(from, to) == 0 || fail_errno(e, "write", to);
}

void fs_remove_if_empty(const char *folder)
{
    rmdir(folder);
}

bool fs_make_scratch(const char **out, struct err *e)
{
    const char *places[] = {sys_env("TMPDIR"), "/tmp", "/var/tmp", sys_env("HOME"), "/dev/shm"};
    for (size_t i = 0; i < COUNT(places); i++) {
        struct statvfs mount;
        if (!places[i] || statvfs(places[i], &mount) != 0 || (mount.f_flag & ST_NOEXEC))
            continue;
        *out = mkdtemp(path_join(fs_resolve(places[i]), "ocl-setup-XXXXXX"));
        if (*out)
            return true;
    }
    err_set(e, ERR_DISK, "no temporary folder is writable and allows programs");
    return err_fix(e, "set TMPDIR to one that does");
}

bool fs_give_tree(const char *path, unsigned long user, struct err *e)
{
    struct stat info;
    /* Top down: once a folder has changed hands, its former owner cannot swap what is in it. */
    if (lchown(path, (uid_t)user, 0) != 0 || lstat(path, &info) != 0 ||
        (!S_ISLNK(info.st_mode) && chmod(path, info.st_mode & 0755) != 0))
        return fail_errno(e, "change the owner of", path);
    struct list names = S_ISDIR(info.st_mode) ? fs_list(path) : (struct list){0};
    LIST_EACH (const char, name, &names)
        if (!fs_give_tree(path_join(path, name), user, e))
            return false;
    return true;
}

bool fs_make_folder(const char *folder, struct err *e)
{
    if (mkdir(folder, 0755) == 0 || (errno == EEXIST && fs_kind_followed(folder) == FS_FOLDER))
        return true;
    if (errno == EEXIST)
        errno = ENOTDIR;
    return fail_errno(e, "create", folder);
}

bool fs_remove_one(const char *path, struct err *e)
{
    return remove(path) == 0 || errno == ENOENT || fail_errno(e, "remove", path);
}

bool fs_acquire_lock(const char *folder, bool wait, intptr_t *lock, struct err *e)
{
    int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return fail_errno(e, "open", folder);
    /* A file system that has no locks, such as NFS for a folder, goes without. */
    if (flock(fd, LOCK_EX | (wait ? 0 : LOCK_NB)) != 0 && errno == EWOULDBLOCK) {
        close(fd);
        return err_set(e, ERR_NONE, "%s is in use", folder);
    }
    *lock = fd;
    return true;
}

void fs_release_lock(intptr_t lock)
{
    close((int)lock);
}
