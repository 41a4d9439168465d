/* The content of files. */
#include "os/fs.h"
#include "os/win/wide.h"

#include <stdlib.h>
#include <string.h>

enum {
    SHARE_ALL = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
    LARGEST_WRITE = 1 << 24
};

struct file_stream {
    struct stream stream;
    const char *path;
    HANDLE handle;
    char block[256 << 10];
};

static HANDLE open_file(const char *path, DWORD access, DWORD disposition)
{
    return CreateFileW(wide_path(path), access, SHARE_ALL, NULL, disposition, FILE_ATTRIBUTE_NORMAL,
                       NULL);
}

static bool file_read(struct stream *self, const void **data, size_t *size, struct err *e)
{
    struct file_stream *file = (struct file_stream *)self;
    DWORD got = 0;
    if (!ReadFile(file->handle, file->block, sizeof file->block, &got, NULL))
        return fail_last(e, "read", file->path);
    *data = file->block;
    *size = got;
    return true;
}

static void file_close(struct stream *self)
{
    CloseHandle(((struct file_stream *)self)->handle);
    free(self);
}

bool fs_open_at(const char *path, uint64_t offset, struct stream **out, struct err *e)
{
    HANDLE handle = open_file(path, GENERIC_READ, OPEN_EXISTING);
    if (handle == INVALID_HANDLE_VALUE)
        return fail_last(e, "read", path);
    SetFilePointerEx(handle, (LARGE_INTEGER){.QuadPart = (LONGLONG)offset}, NULL, FILE_BEGIN);
    struct file_stream *file = mem_resize(NULL, sizeof *file);
    file->stream = (struct stream){file_read, file_close};
    file->path = path;
    file->handle = handle;
    *out = &file->stream;
    return true;
}

bool fs_map(const char *path, struct fs_view *out)
{
    HANDLE file = open_file(path, GENERIC_READ, OPEN_EXISTING);
    if (file == INVALID_HANDLE_VALUE)
        return false;
    LARGE_INTEGER size = {0};
    HANDLE mapping = GetFileSizeEx(file, &size)
                         ? CreateFileMappingW(file, NULL, PAGE_READONLY, 0, 0, NULL)
                         : NULL;
    CloseHandle(file);
    if (!mapping)
        return false;
    *out = (struct fs_view){MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, 0), (size_t)size.QuadPart};
    CloseHandle(mapping);
    return out->data;
}

void fs_unmap(struct fs_view *view)
{
    if (view->data)
        UnmapViewOfFile(view->data);
    *view = (struct fs_view){0};
}

static bool open_writer(const char *path, DWORD access, DWORD disposition, struct fs_output *out,
                        struct err *e)
{
    HANDLE handle = open_file(path, access, disposition);
    *out = (struct fs_output){path, (intptr_t)handle};
    return handle != INVALID_HANDLE_VALUE || fail_last(e, "write", path);
}

bool fs_create(const char *path, bool executable, struct fs_output *out, struct err *e)
{
    (void)executable;
    return open_writer(path, GENERIC_WRITE, CREATE_NEW, out, e);
}

bool fs_put(struct fs_output *output, const void *data, size_t size, struct err *e)
{
    for (size_t done = 0; done < size;) {
        DWORD put = size - done < LARGEST_WRITE ? (DWORD)(size - done) : LARGEST_WRITE;
        if (!WriteFile((HANDLE)output->handle, (const char *)data + done, put, &put, NULL))
            return fail_last(e, "write", output->path);
        done += put;
    }
    return true;
}

bool fs_finish(struct fs_output *output, bool ok, struct err *e)
{
    if (!CloseHandle((HANDLE)output->handle) && ok)
        return fail_last(e, "write", output->path);
    return ok;
}

bool fs_link(const char *path, const char *target, struct err *e)
{
    (void)target;
    return fail_code(e, ERROR_NOT_SUPPORTED, "link", path);
}

bool fs_hard_link(const char *path, const char *existing)
{
    return CreateHardLinkW(wide_path(path), wide_path(existing), NULL);
}

bool fs_append(const char *path, const char *text, struct err *e)
{
    struct fs_output file;
    return open_writer(path, FILE_APPEND_DATA, OPEN_ALWAYS, &file, e) &&
           fs_finish(&file, fs_put(&file, text, strlen(text), e), e);
}
