#include "guest/layer/cache/system_files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

#ifdef __APPLE__
#include <crt_externs.h>
#include <sys/sysctl.h>
#define environ (*_NSGetEnviron())
#define st_mtim st_mtimespec
#endif
#ifdef __x86_64__
#include "guest/layer/cache/system_x86.h"
#endif

#define OWN_FOLDER "ocl-setup-"

enum file_state system_read_file(const char *path, size_t most, struct text *out, uint64_t *size)
{
    struct stat info;
    char block[16384];
    *size = 0;
    text_add_bytes(out, "", 0);
    if (stat(path, &info) != 0)
        return errno == ENOENT || errno == ENOTDIR ? FILE_IS_ABSENT : FILE_IS_UNREADABLE;
    if (!S_ISREG(info.st_mode))
        return S_ISDIR(info.st_mode) ? FILE_IS_ABSENT : FILE_IS_UNREADABLE;
    *size = (uint64_t)info.st_size;
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return FILE_IS_UNREADABLE;
    ssize_t got = 0;
    while (most && (got = read(file, block, most < sizeof block ? most : sizeof block)) > 0) {
        text_add_bytes(out, block, (size_t)got);
        most -= (size_t)got;
    }
    close(file);
    return got < 0 ? FILE_IS_UNREADABLE : FILE_IS_READ;
}

/* Writes and then closes the file. It checks RLIMIT_FSIZE first, since a write past that limit
 * would kill the process with a signal. */
static bool write_all(int file, const char *bytes, size_t size)
{
    struct rlimit limit;
    struct stat info;
    bool ok = getrlimit(RLIMIT_FSIZE, &limit) == 0 && fstat(file, &info) == 0 &&
              S_ISREG(info.st_mode) && (rlim_t)info.st_size + size <= limit.rlim_cur;
    for (ssize_t put; ok && size; bytes += put, size -= (size_t)put)
        if (!(ok = (put = write(file, bytes, size)) > 0))
            break;
    return close(file) == 0 && ok;
}

static void make_parents(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0777);
    }
}

bool system_replace_file(const char *path, const void *bytes, size_t size)
{
    static atomic_uint serial;
    const int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
    struct text temporary = {0};
    struct timeval now;
    gettimeofday(&now, NULL);
    text_add(&temporary, "%s.%ld-%ld-%u", path, (long)getpid(), (long)now.tv_usec, serial++);
    int file = open(temporary.data, flags, 0666);
    if (file < 0 && errno == ENOENT) {
        make_parents(temporary.data);
        file = open(temporary.data, flags, 0666);
    }
    bool ok = file >= 0 && write_all(file, bytes, size) && rename(temporary.data, path) == 0;
    if (!ok && file >= 0)
        unlink(temporary.data);
    free(temporary.data);
    return ok;
}

bool system_append_file(const char *path, const void *bytes, size_t size)
{
    int file = open(path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    return file >= 0 && write_all(file, bytes, size);
}

void system_touch_file(const char *path)
{
    utimensat(AT_FDCWD, path, NULL, AT_SYMLINK_NOFOLLOW);
}

bool system_remove_file(const char *path)
{
    return unlink(path) == 0 || errno == ENOENT;
}

void system_list(const char *folder, void (*visit)(const struct listed *, void *), void *context)
{
    DIR *listing = opendir(folder);
    struct text path = {0};
    struct stat info;
    if (!listing)
        return;
    for (const struct dirent *item; (item = readdir(listing));) {
        const char *name = item->d_name;
        if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0 ||
            fstatat(dirfd(listing), name, &info, AT_SYMLINK_NOFOLLOW) != 0 ||
            !(S_ISREG(info.st_mode) || S_ISDIR(info.st_mode)))
            continue;
        path.size = 0;
        text_add(&path, "%s/%s", folder, name);
        visit(&(struct listed){path.data, name, S_ISDIR(info.st_mode), (uint64_t)info.st_size,
                               (uint64_t)info.st_mtim.tv_sec * 1000000000 +
                                   (uint64_t)info.st_mtim.tv_nsec},
              context);
    }
    closedir(listing);
    free(path.data);
}

char *system_real_path(const char *path)
{
    return realpath(path, NULL);
}

static int remove_item(const char *path, const struct stat *info, int kind, struct FTW *place)
{
    (void)info, (void)kind, (void)place;
    remove(path);
    return 0;
}

static int lock_folder(const char *path)
{
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder < 0 || flock(folder, LOCK_EX | LOCK_NB) == 0)
        return folder;
    close(folder);
    return -1;
}

/* Removes the folder of a process that has ended. The lock shows that a fork, or a process in
 * another container, still uses it. The process id covers a process that has closed all its files,
 * and so lost the lock. */
static void remove_if_left(const struct listed *item, void *unused)
{
    (void)unused;
    struct stat info;
    long process =
        text_starts(item->name, OWN_FOLDER) ? strtol(item->name + strlen(OWN_FOLDER), NULL, 10) : 0;
    int folder = process > 0 && kill((pid_t)process, 0) != 0 ? lock_folder(item->path) : -1;
    if (folder < 0)
        return;
    if (fstat(folder, &info) == 0 && info.st_uid == geteuid())
        nftw(item->path, remove_item, 8, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    close(folder);
}

/* The folder is not removed at exit, since the runtime may use it until its last thread has
 * ended. */
char *system_make_own_folder(const char *parent)
{
    struct text path = {0};
    system_list(parent, remove_if_left, NULL);
    text_add(&path, "%s/" OWN_FOLDER "%ld-XXXXXX", parent, (long)getpid());
    make_parents(path.data);
    char *real =
        mkdtemp(path.data) && lock_folder(path.data) >= 0 ? realpath(path.data, NULL) : NULL;
    if (!real)
        rmdir(path.data);
    free(path.data);
    return real;
}

bool system_link_folder(const char *path, const char *folder)
{
    struct stat info;
    char *copy = text_copy(path, strlen(path));
    make_parents(copy);
    free(copy);
    if (lstat(path, &info) == 0 && S_ISDIR(info.st_mode))
        nftw(path, remove_item, 8, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    return symlink(folder, path) == 0 || (lstat(path, &info) == 0 && S_ISLNK(info.st_mode));
}

void *system_share_with_forks(size_t size)
{
    void *zeros = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANON, -1, 0);
    return zeros == MAP_FAILED ? NULL : zeros;
}

void system_add_variables(struct text *out)
{
    for (char **variable = environ; variable && *variable; variable++)
        text_add_bytes(out, *variable, strlen(*variable) + 1);
}

#ifdef __APPLE__
static void add_model(struct text *out)
{
    char name[256] = "";
    sysctlbyname("machdep.cpu.brand_string", name, &(size_t){sizeof name - 1}, NULL, 0);
    text_add(out, "%s\n", name);
}
#else
/* Describes the first core, without the fields that change from moment to moment. */
static void add_model(struct text *out)
{
    static const char *const KEPT[] = {"model", "flags", "Features", "CPU "};
    struct text all = {0};
    system_read_file("/proc/cpuinfo", 8192, &all, &(uint64_t){0});
    for (const char *line = all.data, *end; (end = strchr(line, '\n')) && end > line;
         line = end + 1)
        for (size_t i = 0; i < COUNT(KEPT); i++)
            if (text_starts(line, KEPT[i]))
                text_add_bytes(out, line, (size_t)(end - line) + 1);
    free(all.data);
}
#endif

void system_describe_cpu(struct text *out)
{
    add_model(out);
#ifdef __x86_64__
    add_cpuid(out);
#endif
}
