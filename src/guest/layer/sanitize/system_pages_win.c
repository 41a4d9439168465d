#include "guest/layer/sanitize/system_pages.h"

#include <stdatomic.h>
#include <windows.h>

size_t system_page_size(void)
{
    SYSTEM_INFO info;
    GetSystemInfo(&info);
    return info.dwPageSize;
}

void *system_reserve_pages(size_t size)
{
    return VirtualAlloc(NULL, size, MEM_RESERVE, PAGE_NOACCESS);
}

void system_free_pages(void *start, size_t size)
{
    (void)size;
    VirtualFree(start, 0, MEM_RELEASE);
}

bool system_set_pages(void *start, size_t size, bool is_open)
{
    if (!is_open)
        return VirtualProtect(start, size, PAGE_NOACCESS, &(DWORD){0});
    return VirtualAlloc(start, size, MEM_COMMIT, PAGE_READWRITE) &&
           VirtualProtect(start, size, PAGE_READWRITE, &(DWORD){0});
}

static const struct fault_handler *_Atomic ours;

static LONG CALLBACK take_exception(EXCEPTION_POINTERS *exception)
{
    const EXCEPTION_RECORD *record = exception->ExceptionRecord;
    struct fault fault = {.code = record->ExceptionAddress};
    if (record->ExceptionCode == EXCEPTION_ACCESS_VIOLATION) {
        fault.address = (char *)record->ExceptionInformation[1];
        fault.access = record->ExceptionInformation[0] == 1 ? ACCESS_WRITE : ACCESS_READ;
    } else if (record->ExceptionCode != EXCEPTION_ILLEGAL_INSTRUCTION) {
        return EXCEPTION_CONTINUE_SEARCH;
    }
    return ours->handle(&fault) ? EXCEPTION_CONTINUE_EXECUTION : EXCEPTION_CONTINUE_SEARCH;
}

static LONG CALLBACK go_on(EXCEPTION_POINTERS *exception)
{
    (void)exception;
    ours->survive();
    return EXCEPTION_CONTINUE_SEARCH;
}

void system_watch_faults(const struct fault_handler *handler)
{
    if (atomic_exchange(&ours, handler))
        return;
    AddVectoredExceptionHandler(TRUE, take_exception);
    AddVectoredContinueHandler(TRUE, go_on);
}
