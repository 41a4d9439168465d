#include "guest/probe/system.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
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

void system_preload(const char *library, bool global)
{
    dlopen(library, RTLD_LAZY | (global ? RTLD_GLOBAL : RTLD_LOCAL));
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

static const struct {
    int number;
    const char *name;
} FAULTS[] = {{SIGSEGV, "SIGSEGV "}, {SIGBUS, "SIGBUS "}, {SIGFPE, "SIGFPE "}, {SIGILL, "SIGILL "}};

static void end_by(int number)
{
    signal(number, SIG_DFL);
    raise(number);
}

void system_watch_signals(void)
{
    for (size_t i = 0; i < sizeof FAULTS / sizeof *FAULTS; i++)
        signal(FAULTS[i].number, end_by);
}

const char *system_replaced_signals(void)
{
    static char names[64];
    size_t used = 0;
    names[0] = '\0';
    for (size_t i = 0; i < sizeof FAULTS / sizeof *FAULTS; i++) {
        struct sigaction now;
        if (sigaction(FAULTS[i].number, NULL, &now) == 0 && now.sa_handler != end_by)
            used += (size_t)snprintf(names + used, sizeof names - used, "%s", FAULTS[i].name);
    }
    return names;
}
