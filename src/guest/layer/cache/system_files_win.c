#include "guest/layer/cache/system_files.h"
#include "guest/layer/cache/system_x86.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

enum { PATH_ROOM = 4096 };

static const wchar_t *wide(const char *text, wchar_t room[PATH_ROOM])
{
    return MultiByteToWideChar(CP_UTF8, 0, text, -1, room, PATH_ROOM) ? room : L"";
}
#define WIDE(text) wide(text, (wchar_t[PATH_ROOM]){0})

static void add_narrow(struct text *out, const wchar_t *text)
{
    int size = WideCharToMultiByte(CP_UTF8, 0, text, -1, NULL, 0, NULL, NULL);
    char *narrow = zeroed((size_t)size + 1);
    WideCharToMultiByte(CP_UTF8, 0, text, -1, narrow, size, NULL, NULL);
    text_add(out, "%s", narrow);
    free(narrow);
}

static HANDLE open_file(const char *path, DWORD access, DWORD how)
{
    return CreateFileW(WIDE(path), access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                       NULL, how, 0, NULL);
}

static bool was_absent(void)
{
    return GetLastError() == ERROR_FILE_NOT_FOUND || GetLastError() == ERROR_PATH_NOT_FOUND ||
           GetLastError() == ERROR_INVALID_NAME;
}

/* A compiler may read any other path in the system's code page, and we cannot tell which file that
 * names. */
static bool is_utf8(const char *path)
{
    return MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, NULL, 0) > 0;
}

enum file_state system_read_file(const char *path, size_t most, struct text *out, uint64_t *size)
{
    WIN32_FILE_ATTRIBUTE_DATA info;
    char block[16384];
    *size = 0;
    text_add_bytes(out, "", 0);
    /* A longer path would look absent to us, although a compiler may be able to read it. */
    if (!is_utf8(path) || GetFullPathNameW(WIDE(path), 0, NULL, NULL) > MAX_PATH)
        return FILE_IS_UNREADABLE;
    if (!GetFileAttributesExW(WIDE(path), GetFileExInfoStandard, &info))
        return was_absent() ? FILE_IS_ABSENT : FILE_IS_UNREADABLE;
    if (info.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY)
        return FILE_IS_ABSENT;
    *size = (uint64_t)info.nFileSizeHigh << 32 | info.nFileSizeLow;
    HANDLE file = open_file(path, GENERIC_READ, OPEN_EXISTING);
    if (file == INVALID_HANDLE_VALUE)
        return FILE_IS_UNREADABLE;
    bool ok = true;
    for (DWORD got = 1; ok && got && most; most -= got) {
        ok = ReadFile(file, block, (DWORD)(most < sizeof block ? most : sizeof block), &got, NULL);
        text_add_bytes(out, block, got);
    }
    CloseHandle(file);
    return ok ? FILE_IS_READ : FILE_IS_UNREADABLE;
}

/* Writes and then closes the file. */
static bool write_all(HANDLE file, const void *bytes, size_t size)
{
    DWORD put = 0;
    bool ok = WriteFile(file, bytes, (DWORD)size, &put, NULL) && put == size;
    return CloseHandle(file) && ok;
}

static void make_parents(char *path)
{
    for (char *slash = path; (slash = strpbrk(slash + 1, "/\\")); *slash = '/') {
        *slash = '\0';
        CreateDirectoryW(WIDE(path), NULL);
    }
}

bool system_replace_file(const char *path, const void *bytes, size_t size)
{
    static atomic_uint serial;
    struct text temporary = {0};
    text_add(&temporary, "%s.%lu-%u", path, GetCurrentProcessId(), serial++);
    HANDLE file = open_file(temporary.data, GENERIC_WRITE, CREATE_NEW);
    if (file == INVALID_HANDLE_VALUE && was_absent()) {
        make_parents(temporary.data);
        file = open_file(temporary.data, GENERIC_WRITE, CREATE_NEW);
    }
    bool ok = file != INVALID_HANDLE_VALUE && write_all(file, bytes, size) &&
              MoveFileExW(WIDE(temporary.data), WIDE(path), MOVEFILE_REPLACE_EXISTING);
    if (!ok && file != INVALID_HANDLE_VALUE)
        DeleteFileW(WIDE(temporary.data));
    free(temporary.data);
    return ok;
}

bool system_append_file(const char *path, const void *bytes, size_t size)
{
    HANDLE file = open_file(path, FILE_APPEND_DATA, OPEN_EXISTING);
    return file != INVALID_HANDLE_VALUE && write_all(file, bytes, size);
}

void system_touch_file(const char *path)
{
    FILETIME now;
    HANDLE file = open_file(path, FILE_WRITE_ATTRIBUTES, OPEN_EXISTING);
    if (file == INVALID_HANDLE_VALUE)
        return;
    GetSystemTimeAsFileTime(&now);
    SetFileTime(file, NULL, NULL, &now);
    CloseHandle(file);
}

bool system_remove_file(const char *path)
{
    return DeleteFileW(WIDE(path)) || was_absent();
}

void system_list(const char *folder, void (*visit)(const struct listed *, void *), void *context)
{
    struct text path = {0};
    WIN32_FIND_DATAW item;
    text_add(&path, "%s/*", folder);
    HANDLE listing = FindFirstFileW(WIDE(path.data), &item);
    for (bool has = listing != INVALID_HANDLE_VALUE; has; has = FindNextFileW(listing, &item)) {
        const FILETIME time = item.ftLastWriteTime;
        path.size = strlen(folder) + 1;
        add_narrow(&path, item.cFileName);
        const char *name = path.data + strlen(folder) + 1;
        if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0 &&
            !(item.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT))
            visit(&(struct listed){path.data, name,
                                   item.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY,
                                   (uint64_t)item.nFileSizeHigh << 32 | item.nFileSizeLow,
                                   (uint64_t)time.dwHighDateTime << 32 | time.dwLowDateTime},
                  context);
    }
    if (listing != INVALID_HANDLE_VALUE)
        FindClose(listing);
    free(path.data);
}

char *system_real_path(const char *path)
{
    wchar_t full[PATH_ROOM];
    struct text real = {0};
    DWORD length = GetFullPathNameW(WIDE(path), PATH_ROOM, full, NULL);
    if (length && length < PATH_ROOM)
        add_narrow(&real, full);
    return real.data;
}

/* Only kept_files.c needs these three, and we install no runtime on Windows that uses it. */
char *system_make_own_folder(const char *parent)
{
    (void)parent;
    return NULL;
}

bool system_link_folder(const char *path, const char *folder)
{
    (void)path, (void)folder;
    return false;
}

void *system_share_with_forks(size_t size)
{
    (void)size;
    return NULL;
}

/* Windows ignores case in variables' names, so they are converted to capitals. */
void system_add_variables(struct text *out)
{
    wchar_t *all = GetEnvironmentStringsW();
    for (const wchar_t *variable = all; variable && *variable; variable += wcslen(variable) + 1) {
        size_t start = out->size;
        add_narrow(out, variable);
        for (char *at = out->data + start; *at && *at != '='; at++)
            *at = (char)(*at >= 'a' && *at <= 'z' ? *at - 'a' + 'A' : *at);
        text_add_bytes(out, "", 1);
    }
    FreeEnvironmentStringsW(all);
}

void system_describe_cpu(struct text *out)
{
    add_cpuid(out);
}
