#include "like/library/system.h"

#include <string.h>
#include <windows.h>

enum { PATH_ROOM = 4096 };

static SRWLOCK lock = SRWLOCK_INIT;

static HMODULE own_module(void)
{
    HMODULE module = NULL;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                       (const wchar_t *)&lock, &module);
    return module;
}

static const wchar_t *wide(const char *text, wchar_t room[PATH_ROOM])
{
    return MultiByteToWideChar(CP_UTF8, 0, text, -1, room, PATH_ROOM) ? room : L"";
}

static BOOL CALLBACK call(INIT_ONCE *once, void *start, void **unused)
{
    (void)once, (void)unused;
    ((void (*)(void))start)();
    return TRUE;
}

void system_once(void (*start)(void))
{
    static INIT_ONCE once = INIT_ONCE_STATIC_INIT;
    InitOnceExecuteOnce(&once, call, (void *)start, NULL);
}

void system_lock(void)
{
    AcquireSRWLockExclusive(&lock);
}

void system_unlock(void)
{
    ReleaseSRWLockExclusive(&lock);
}

const char *system_own_path(void)
{
    static char path[PATH_ROOM];
    wchar_t found[PATH_ROOM] = L"";
    GetModuleFileNameW(own_module(), found, PATH_ROOM);
    WideCharToMultiByte(CP_UTF8, 0, found, -1, path, PATH_ROOM, NULL, NULL);
    return path;
}

FILE *system_open_file(const char *path, const char *mode)
{
    return _wfopen(wide(path, (wchar_t[PATH_ROOM]){0}), wide(mode, (wchar_t[PATH_ROOM]){0}));
}

void *system_open_library(const char *path)
{
    return LoadLibraryExW(wide(path, (wchar_t[PATH_ROOM]){0}), NULL, LOAD_WITH_ALTERED_SEARCH_PATH);
}

const char *system_error(void)
{
    static char text[32];
    snprintf(text, sizeof text, "error %lu", GetLastError());
    return text;
}

void *system_symbol(void *library, const char *name)
{
    return (void *)GetProcAddress(library, name);
}

bool system_has_library(const char *part)
{
    return GetModuleHandleA(part);
}

bool system_make_writable(void *start, size_t size)
{
    return VirtualProtect(start, size, PAGE_READWRITE, &(DWORD){0});
}

uint64_t *system_map_counter(const char *path)
{
    HANDLE file = CreateFileW(wide(path, (wchar_t[PATH_ROOM]){0}), GENERIC_READ | GENERIC_WRITE,
                              FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                              OPEN_EXISTING, 0, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return NULL;
    HANDLE mapping = CreateFileMappingW(file, NULL, PAGE_READWRITE, 0, 0, NULL);
    uint64_t *view = mapping ? MapViewOfFile(mapping, FILE_MAP_WRITE, 0, 0, sizeof *view) : NULL;
    CloseHandle(mapping);
    CloseHandle(file);
    return view;
}
