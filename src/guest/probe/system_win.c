#include "guest/probe/system.h"

#include "os/sys.h"
#include "os/win/wide.h"

#include <io.h>

const char SYSTEM_LOADER[] = "OpenCL.dll";
static struct err last;

FILE *system_begin(void)
{
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX);
    FILE *answer = _fdopen(_dup(1), "wb");
    _dup2(2, 1);
    SetStdHandle(STD_OUTPUT_HANDLE, GetStdHandle(STD_ERROR_HANDLE));
    return answer;
}

bool system_load_cxx(void)
{
    return LoadLibraryExW(L"msvcp140.dll", NULL, LOAD_LIBRARY_SEARCH_SYSTEM32);
}

void *system_open(const char *library, bool global)
{
    /* Open a driver as the loader does, so that its imports are searched for in its own folder. */
    HMODULE module = LoadLibraryExW(wide(sys_native_path(library)), NULL,
                                    global ? 0 : LOAD_WITH_ALTERED_SEARCH_PATH);
    if (!module)
        fail_last(&last, "load", library);
    return module;
}

void *system_symbol(void *library, const char *name)
{
    void *symbol = (void *)GetProcAddress(library, name);
    if (!symbol)
        fail_last(&last, "find", name);
    return symbol;
}

void system_preload(const char *library, bool global)
{
    (void)global;
    system_open(library, false);
}

void *system_linked_symbol(void *library, const char *name)
{
    return system_symbol(library, name);
}

const char *system_error(void)
{
    return last.message;
}

const char *system_file_holding(const void *address)
{
    static wchar_t path[32768];
    HMODULE module = NULL;
    const DWORD how =
        GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
    if (!GetModuleHandleExW(how, address, &module) ||
        !GetModuleFileNameW(module, path, COUNT(path)))
        return NULL;
    return narrow(path);
}

void system_watch_signals(void)
{
}

const char *system_replaced_signals(void)
{
    return "";
}
