/* The content of files. */
#include "os/fs_native.h"
#include "os/posix/entry.h"
#include "os/posix/errors.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { WRITING = O_WRONLY | O_CREAT | O_CLOEXEC };

/* Linux gives a large write large pages in the file cache. A virtual machine returns its large free
 * blocks to the host, and touching them again triples the cost of writing. So we write in small
 * pieces. */
enum { LARGEST_WRITE = 32 << 10 };

struct file_stream {
    struct stream stream;
    const char *path;
    int fd;
    char block[256 << 10];
};

static bool file_read(struct stream *self, const void **data, size_t *size, struct err *e)
{
    struct file_stream *file = (struct file_stream *)self;
    ssize_t got = read(file->fd, file->block, sizeof file->block);
    if (got < 0)
        return fail_errno(e, "read", file->path);
    *data = file->block;
    *size = (size_t)got;
    return true;
}

static void file_close(struct stream *self)
{
    close(((struct file_stream *)self)->fd);
    free(self);
}

bool fs_open_at(const char *path, uint64_t offset, struct stream **out, struct err *e)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return fail_errno(e, "read", path);
    if (offset)
        lseek(fd, (off_t)offset, SEEK_SET);
    struct file_stream *file = mem_resize(NULL, sizeof *file);
    file->stream = (struct stream){file_read, file_close};
    file->path = path;
    file->fd = fd;
    *out = &file->stream;
    return true;
}

bool fs_map(const char *path, struct fs_view *out)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return false;
    struct stat info;
    void *data = MAP_FAILED;
    if (fstat(fd, &info) == 0 && S_ISREG(info.st_mode))
        data = mmap(NULL, (size_t)info.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    close(fd);
    if (data == MAP_FAILED)
        return false;
    *out = (struct fs_view){data, (size_t)info.st_size};
    return true;
}

void fs_unmap(struct fs_view *view)
{
    if (view->data)
        munmap((void *)view->data, view->size);
    *view = (struct fs_view){0};
}

bool fs_create(const char *path, bool executable, struct fs_output *out, struct err *e)
{
    struct entry entry;
    if (!entry_open(path, "write", &entry, e))
        return false;
    *out = (struct fs_output){
        path, openat(entry.folder, entry.name, WRITING | O_EXCL, executable ? 0755 : 0644)};
    return entry_close(&entry, out->handle >= 0, e);
}

bool fs_put(struct fs_output *output, const void *data, size_t size, struct err *e)
{
    for (size_t done = 0; done < size;) {
        size_t piece = size - done < LARGEST_WRITE ? size - done : LARGEST_WRITE;
        ssize_t put = write((int)output->handle, (const char *)data + done, piece);
        if (put < 0)
            return fail_errno(e, "write", output->path);
        done += (size_t)put;
    }
    return true;
}

bool fs_finish(struct fs_output *output, bool ok, struct err *e)
{
    if (close((int)output->handle) != 0 && ok)
        return fail_errno(e, "write", output->path);
    return ok;
}

bool fs_link(const char *path, const char *target, struct err *e)
{
    const char *temporary = fs_fresh_sibling(path);
    struct entry entry;
    return entry_open(temporary, "link", &entry, e) &&
           entry_close(&entry, symlinkat(target, entry.folder, entry.name) == 0, e) &&
           fs_put_in_place(temporary, path, true, e);
}

bool fs_hard_link(const char *path, const char *existing)
{
    struct entry entry;
    struct err e = {0};
    return entry_open(path, "link", &entry, &e) &&
           entry_close(&entry,
                       linkat(AT_FDCWD, existing, entry.folder, entry.name, AT_SYMLINK_FOLLOW) == 0,
                       &e);
}

bool fs_append(const char *path, const char *text, struct err *e)
{
    struct fs_output file = {path, open(path, WRITING | O_APPEND, 0644)};
    return (file.handle >= 0 || fail_errno(e, "write", path)) &&
           fs_finish(&file, fs_put(&file, text, strlen(text), e), e);
}
