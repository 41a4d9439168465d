#include "probe/child/system.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#ifdef __APPLE__
const char SYSTEM_LOADER[] = "libOpenCL.1.dylib";
#define CXX_LIBRARY "/usr/lib/libc++.1.dylib"
#else
const char SYSTEM_LOADER[] = "libOpenCL.so.1";
#define CXX_LIBRARY "libstdc++.so.6"
#endif

FILE *system_begin(void)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    FILE *answer = fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3), "w");
    dup2(STDERR_FILENO, STDOUT_FILENO);
    return answer;
}

bool system_load_cxx(void)
{
    return system_open(CXX_LIBRARY, true);
}

void *system_open(const char *library, bool global)
{
    return dlopen(library, RTLD_NOW | (global ? RTLD_GLOBAL : RTLD_LOCAL));
}

void *system_symbol(void *library, const char *name)
{
    return dlsym(library, name);
}

void system_preload(const char *library)
{
    dlopen(library, RTLD_LAZY | RTLD_GLOBAL);
}

void *system_linked_symbol(void *library, const char *name)
{
    void *first = getenv("LD_PRELOAD") ? dlsym(RTLD_DEFAULT, name) : NULL;
    return first ? first : dlsym(library, name);
}

const char *system_error(void)
{
    return dlerror();
}

const char *system_file_holding(const void *address)
{
    Dl_info info;
    return dladdr(address, &info) ? info.dli_fname : NULL;
}
