#include "guest/layer/system.h"

#include <stdlib.h>
#include <string.h>
#include <windows.h>

#include <psapi.h>

enum { PATH_ROOM = 4096, MOST_LIBRARIES = 2048 };

static SRWLOCK locks[LOCK_COUNT];

static HMODULE module_at(const void *address, DWORD flags)
{
    HMODULE module = NULL;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | flags, address, &module);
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

void system_lock(enum lock lock)
{
    AcquireSRWLockExclusive(&locks[lock]);
}

void system_unlock(enum lock lock)
{
    ReleaseSRWLockExclusive(&locks[lock]);
}

void system_prepare_for_forks(void)
{
}

/* This needs no exit handler: Windows ends a process's other threads before it unloads
 * libraries. */
static DWORD WINAPI run_timer(void *tick)
{
    do
        Sleep(10);
    while (((bool (*)(void))tick)());
    return 0;
}

bool system_start_timer(bool (*tick)(void))
{
    HANDLE thread = CreateThread(NULL, 0, run_timer, (void *)tick, 0, NULL);
    return thread && CloseHandle(thread);
}

double system_seconds(void)
{
    return (double)GetTickCount64() / 1000;
}

unsigned long system_process(void)
{
    return GetCurrentProcessId();
}

static bool (*exit_judge)(void);

/* A library's exit handlers run last, after the program has flushed its own files. */
static void judge_exit(void)
{
    if (!exit_judge())
        return;
    fflush(NULL);
    TerminateProcess(GetCurrentProcess(), EXIT_FAILURE);
}

void system_at_exit(bool (*judge)(void))
{
    exit_judge = judge;
    atexit(judge_exit);
}

/* Only a simulator needs this, and none runs on Windows. */
char *system_current_folder(void)
{
    return NULL;
}

void system_set_variable(const char *name, const char *value)
{
    _putenv_s(name, value ? value : "");
}

FILE *system_open_file(const char *path, const char *mode)
{
    return _wfopen(wide(path, (wchar_t[PATH_ROOM]){0}), wide(mode, (wchar_t[PATH_ROOM]){0}));
}

void *system_map_new_file(const char *path, size_t size, bool is_private)
{
    (void)is_private; /* the file inherits its folder's permissions */
    HANDLE file = CreateFileW(wide(path, (wchar_t[PATH_ROOM]){0}), GENERIC_READ | GENERIC_WRITE,
                              FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                              CREATE_NEW, 0, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return NULL;
    HANDLE mapping = CreateFileMappingW(file, NULL, PAGE_READWRITE, 0, (DWORD)size, NULL);
    void *view = mapping ? MapViewOfFile(mapping, FILE_MAP_WRITE, 0, 0, size) : NULL;
    CloseHandle(mapping);
    CloseHandle(file);
    return view;
}

/* Only a simulator needs the next two functions, and none runs on Windows. */
bool system_make_unnamed(struct unnamed_file *out)
{
    (void)out;
    return false;
}

void system_discard(const struct unnamed_file *file, uint64_t size)
{
    (void)file, (void)size;
}

const char *system_own_path(void)
{
    static char path[PATH_ROOM];
    wchar_t found[PATH_ROOM] = L"";
    GetModuleFileNameW(module_at(locks, GET_MODULE_HANDLE_EX_FLAG_PIN), found, PATH_ROOM);
    WideCharToMultiByte(CP_UTF8, 0, found, -1, path, PATH_ROOM, NULL, NULL);
    return path;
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

bool system_make_writable(void *start, size_t size)
{
    return VirtualProtect(start, size, PAGE_READWRITE, &(DWORD){0});
}

static size_t list_libraries(HMODULE modules[MOST_LIBRARIES])
{
    DWORD size = 0;
    K32EnumProcessModules(GetCurrentProcess(), modules, MOST_LIBRARIES * sizeof(HMODULE), &size);
    return size / sizeof(HMODULE) < MOST_LIBRARIES ? size / sizeof(HMODULE) : MOST_LIBRARIES;
}

static void name_of(HMODULE module, char name[LONGEST_FILE_NAME])
{
    if (!module || !K32GetModuleBaseNameA(GetCurrentProcess(), module, name, LONGEST_FILE_NAME))
        *name = '\0';
}

uint64_t system_library_count(void)
{
    return list_libraries((HMODULE[MOST_LIBRARIES]){0});
}

bool system_has_library(const char *part)
{
    HMODULE modules[MOST_LIBRARIES];
    char name[LONGEST_FILE_NAME];
    for (size_t i = list_libraries(modules); i--;) {
        name_of(modules[i], name);
        if (strstr(name, part))
            return true;
    }
    return false;
}

bool system_program_has(const char *text)
{
    (void)text;
    return false;
}

size_t system_callers(void **addresses, size_t most)
{
    return RtlCaptureStackBackTrace(0, (DWORD)most, addresses, NULL);
}

void system_library_at(const void *address, char name[LONGEST_FILE_NAME])
{
    name_of(module_at(address, GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT), name);
}
