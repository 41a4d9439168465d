#include "like/library/system.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef __APPLE__
#include <mach-o/dyld.h>
#else
#include <link.h>
#endif

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void system_once(void (*start)(void))
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    dlopen(system_own_path(), RTLD_NOW | RTLD_NODELETE);
    pthread_once(&once, start);
}

void system_lock(void)
{
    pthread_mutex_lock(&lock);
}

void system_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

const char *system_own_path(void)
{
    Dl_info info;
    return dladdr(&lock, &info) ? info.dli_fname : "";
}

FILE *system_open_file(const char *path, const char *mode)
{
    return fopen(path, mode);
}

void *system_open_library(const char *path)
{
    return dlopen(path, RTLD_LAZY | RTLD_LOCAL);
}

const char *system_error(void)
{
    return dlerror();
}

void *system_symbol(void *library, const char *name)
{
    return dlsym(library, name);
}

#ifdef __APPLE__
bool system_has_library(const char *part)
{
    for (uint32_t i = 0; i < _dyld_image_count(); i++)
        if (strstr(_dyld_get_image_name(i), part))
            return true;
    return false;
}
#else
static int is_named(struct dl_phdr_info *library, size_t size, void *part)
{
    (void)size;
    const char *name = strrchr(library->dlpi_name, '/');
    return name && strstr(name, part);
}

bool system_has_library(const char *part)
{
    return dl_iterate_phdr(is_named, (void *)part);
}
#endif

bool system_make_writable(void *start, size_t size)
{
    size_t before = (uintptr_t)start % (size_t)sysconf(_SC_PAGESIZE);
    return mprotect((char *)start - before, before + size, PROT_READ | PROT_WRITE) == 0;
}

uint64_t *system_map_counter(const char *path)
{
    int file = open(path, O_RDWR | O_CLOEXEC);
    if (file < 0)
        return NULL;
    void *view = mmap(NULL, sizeof(uint64_t), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    return view == MAP_FAILED ? NULL : view;
}
