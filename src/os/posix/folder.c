/* Names, folders, ownership and locks. */
#include "base/path.h"
#include "os/fs_native.h"
#include "os/interrupt.h"
#include "os/posix/entry.h"
#include "os/posix/errors.h"
#include "os/sys.h"
#include "os/thread.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/syscall.h>
#endif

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

uint64_t fs_changed_at(const char *path)
{
    struct stat info;
    if (stat(path, &info) != 0)
        return 0;
#ifdef __APPLE__
    struct timespec time = info.st_mtimespec;
#else
    struct timespec time = info.st_mtim;
#endif
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

bool fs_can_change(const char *file)
{
    return access(file, R_OK | W_OK) == 0;
}

const char *fs_noexec_mount(const char *path)
{
    const char *mount = NULL;
    struct statvfs facts;
    struct stat own, info;
    if (stat(path = fs_resolve(path), &own) != 0)
        return NULL;
    while (!str_equal(path, mount) && statvfs(path, &facts) == 0 && (facts.f_flag & ST_NOEXEC)) {
        bool is_folder = stat(path, &info) == 0 && S_ISDIR(info.st_mode);
        /* On an overlay, a file has the device of its layer. So only folders are compared. */
        if (is_folder && S_ISDIR(own.st_mode) && info.st_dev != own.st_dev)
            break;
        own = info;
        mount = path;
        path = path_parent(path);
    }
    return mount;
}

const char *fs_private_part(const char *folder)
{
    const char *parent = path_parent(folder);
    const char *outer = str_equal(parent, folder) ? NULL : fs_private_part(parent);
    struct stat info;
    return outer || stat(folder, &info) != 0 || (info.st_mode & S_IXOTH) ? outer : folder;
}

const char *fs_blocked_part(const char *path)
{
    if (access(path, R_OK) == 0 || errno != EACCES)
        return NULL;
    /* A path that stat cannot reach lies below the closed folder, so go up until stat succeeds. */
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

/* As root, opens the file without following a link, and changes the mode through that descriptor.
 * Other users go by the name: they may be unable to open the file, and have no privilege to
 * abuse. */
static bool set_mode(const struct entry *entry, unsigned mode)
{
    if (!sys_is_root())
        return fchmodat(entry->folder, entry->name, (mode_t)mode, 0) == 0;
    int fd = openat(entry->folder, entry->name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    bool done = fd >= 0 && fchmod(fd, (mode_t)mode) == 0;
    return fd >= 0 && close(fd) == 0 && done;
}

bool fs_set_mode(const char *path, unsigned mode, struct err *e)
{
    struct entry entry;
    return fs_has_no_planted_link(path, e) &&
           entry_open(fs_resolve(path), "change the mode of", &entry, e) &&
           entry_close(&entry, set_mode(&entry, mode), e);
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
            if (!entry_owner_is_trusted(info.st_uid) || (shared && !sticky_parent))
                return part;
        }
        if (str_equal(path_parent(part), part))
            return NULL;
    }
}

struct strings fs_list(const char *folder)
{
    struct strings names = {0};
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

static int swap_names(int folder, const char *name, int other_folder, const char *other)
{
#ifdef __APPLE__
    return renameatx_np(folder, name, other_folder, other, RENAME_SWAP);
#else
    enum { EXCHANGE = 2 };
    return (int)syscall(SYS_renameat2, folder, name, other_folder, other, EXCHANGE);
#endif
}

static bool move(int (*how)(int, const char *, int, const char *), const char *from, const char *to,
                 int harmless, struct err *e)
{
    struct entry source, target;
    if (!entry_open(from, "move", &source, e))
        return false;
    bool ok = entry_open(to, "write", &target, e) &&
              entry_close(&target,
                          how(source.folder, source.name, target.folder, target.name) == 0 ||
                              errno == harmless,
                          e);
    return entry_close(&source, true, e) && ok;
}

bool fs_rename(const char *from, const char *to, struct err *e)
{
    return move(renameat, from, to, 0, e);
}

bool fs_move_aside(const char *path, const char *to, struct err *e)
{
    return move(renameat, path, to, EXDEV, e);
}

bool fs_swap(const char *path, const char *other)
{
    return move(swap_names, path, other, 0, &(struct err){0});
}

void fs_remove_if_empty(const char *folder)
{
    struct entry entry;
    struct err ignored = {0};
    if (entry_open(folder, "remove", &entry, &ignored))
        entry_close(&entry, unlinkat(entry.folder, entry.name, AT_REMOVEDIR) == 0, &ignored);
}

bool fs_is_own_folder(const char *path)
{
    struct stat info;
    return lstat(path, &info) == 0 && S_ISDIR(info.st_mode) && info.st_uid == geteuid();
}

bool fs_new_scratch(const char **out, struct err *e)
{
    const char *places[] = {sys_env("TMPDIR"), "/tmp", "/var/tmp", sys_env("HOME"), "/dev/shm"};
    for (size_t i = 0; i < COUNT(places); i++) {
        struct statvfs mount;
        if (!places[i] || statvfs(places[i], &mount) != 0 || (mount.f_flag & ST_NOEXEC))
            continue;
        *out = mkdtemp(path_join(fs_resolve(places[i]), SCRATCH_PREFIX "XXXXXX"));
        if (*out)
            return true;
    }
    err_set(e, ERR_DISK, "no temporary folder is writable and allows programs");
    return err_fix(e, "set TMPDIR to one that does");
}

bool fs_give_tree(const char *path, unsigned long user, struct err *e)
{
    struct stat info = {0};
    struct entry entry;
    /* Top down: once a folder has changed hands, its former owner cannot swap what is in it. */
    if (!entry_open(path, "change the owner of", &entry, e))
        return false;
    bool given = fchownat(entry.folder, entry.name, (uid_t)user, 0, AT_SYMLINK_NOFOLLOW) == 0 &&
                 fstatat(entry.folder, entry.name, &info, AT_SYMLINK_NOFOLLOW) == 0 &&
                 (S_ISLNK(info.st_mode) || set_mode(&entry, info.st_mode & 0755));
    if (!entry_close(&entry, given, e))
        return false;
    struct strings names = S_ISDIR(info.st_mode) ? fs_list(path) : (struct strings){0};
    LIST_EACH (const char, name, &names)
        if (!fs_give_tree(path_join(path, name), user, e))
            return false;
    return true;
}

bool fs_make_folder(const char *folder, struct err *e)
{
    struct entry entry;
    if (!entry_open(folder, "create", &entry, e))
        return false;
    bool made = mkdirat(entry.folder, entry.name, 0755) == 0;
    if (!made && errno == EEXIST) {
        made = fs_kind_followed(folder) == FS_FOLDER;
        errno = ENOTDIR;
    }
    return entry_close(&entry, made, e);
}

bool fs_remove_one(const char *path, struct err *e)
{
    struct entry entry;
    enum fs_kind kind = fs_kind(path);
    if (kind == FS_MISSING && (errno == ENOENT || errno == ENOTDIR))
        return true;
    return entry_open(path, "remove", &entry, e) &&
           entry_close(&entry,
                       unlinkat(entry.folder, entry.name, kind == FS_FOLDER ? AT_REMOVEDIR : 0) ==
                               0 ||
                           errno == ENOENT,
                       e);
}

static bool is_still_at(int fd, const char *path)
{
    struct stat held, named;
    return fstat(fd, &held) == 0 && stat(path, &named) == 0 && held.st_dev == named.st_dev &&
           held.st_ino == named.st_ino;
}

/* Polls, so that an interrupt can end the wait. The holder may remove the folder before it unlocks
 * it, so check that the path still names the folder that we locked. */
bool fs_acquire_lock(const char *folder, enum lock_mode mode, bool wait, intptr_t *lock,
                     struct err *e)
{
    for (;; thread_sleep(0.01)) {
        int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        if (fd < 0)
            return fail_errno(e, "open", folder);
        int code =
            flock(fd, (mode == LOCK_MODE_SHARED ? LOCK_SH : LOCK_EX) | LOCK_NB) == 0 ? 0 : errno;
        *lock = !code && is_still_at(fd, folder) ? fd : NO_LOCK;
        if (*lock == NO_LOCK)
            close(fd);
        /* On a file system that cannot lock a folder, such as NFS, go on without the lock. */
        if (*lock != NO_LOCK || (code && code != EWOULDBLOCK))
            return true;
        if (!wait)
            return err_set(e, ERR_NONE, "%s is in use", folder);
        if (!interrupt_absent(e))
            return false;
    }
}

bool fs_has_exclusive_lock(const char *file)
{
    int fd = open(file, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool is_held = flock(fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    close(fd);
    return is_held;
}

void fs_release_lock(intptr_t lock)
{
    if (lock != NO_LOCK)
        close((int)lock);
}

/* A duplicated descriptor stays open across exec. It gets a high number, since scripts use the low
 * ones for files of their own. */
void fs_inherit_lock(intptr_t *lock)
{
    enum { HIGH_DESCRIPTOR = 190 };
    int copy = *lock == NO_LOCK ? -1 : fcntl((int)*lock, F_DUPFD, HIGH_DESCRIPTOR);
    if (copy >= 0) {
        close((int)*lock);
        *lock = copy;
    } else if (*lock != NO_LOCK) {
        fcntl((int)*lock, F_SETFD, 0);
    }
}
