#include "guest/layer/system.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#ifdef __APPLE__
#include <mach-o/dyld.h>
#else
#include <link.h>
#endif

static pthread_mutex_t locks[LOCK_COUNT] = {[0 ... LOCK_COUNT - 1] = PTHREAD_MUTEX_INITIALIZER};

void system_once(void (*start)(void))
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    dlopen(system_own_path(), RTLD_NOW | RTLD_NODELETE);
    pthread_once(&once, start);
}

void system_lock(enum lock lock)
{
    pthread_mutex_lock(&locks[lock]);
}

void system_unlock(enum lock lock)
{
    pthread_mutex_unlock(&locks[lock]);
}

/* Code that holds two locks takes them in this order too. */
static void before_fork(void)
{
    for (enum lock lock = 0; lock < LOCK_SIMULATOR; lock++)
        system_lock(lock);
}

static void after_fork(void)
{
    for (enum lock lock = 0; lock < LOCK_SIMULATOR; lock++)
        system_unlock(lock);
}

static void watch_forks(void)
{
    pthread_atfork(before_fork, after_fork, after_fork);
}

void system_prepare_for_forks(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
}

static pthread_mutex_t timer_lock = PTHREAD_MUTEX_INITIALIZER;
static pid_t timer_process;
static bool is_exiting;

/* Runs at exit, before the runtime's destructors. No tick may run once those have started. */
static void stop_timer(void)
{
    /* A forked child has no timer, and may have inherited timer_lock in the locked state. */
    if (getpid() != timer_process)
        return;
    pthread_mutex_lock(&timer_lock);
    is_exiting = true;
    pthread_mutex_unlock(&timer_lock);
}

static void prepare_for_timer(void)
{
    system_prepare_for_forks();
    timer_process = getpid();
    atexit(stop_timer);
}

static void *run_timer(void *tick)
{
    for (bool goes_on = true; goes_on;) {
        nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
        pthread_mutex_lock(&timer_lock);
        goes_on = !is_exiting && ((bool (*)(void))tick)();
        pthread_mutex_unlock(&timer_lock);
    }
    return NULL;
}

bool system_start_timer(bool (*tick)(void))
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_t thread;
    sigset_t all, before;
    pthread_once(&once, prepare_for_timer);
    /* Block all signals in the new thread, so that they go to the program's own threads. */
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool ok = pthread_create(&thread, NULL, run_timer, (void *)tick) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return ok && pthread_detach(thread) == 0;
}

double system_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

unsigned long system_process(void)
{
    return (unsigned long)getpid();
}

static bool (*exit_judge)(void);

#ifdef __GLIBC__
/* glibc lets an exit handler call exit() again. The remaining handlers still run, and the process
 * ends with the new status. */
static void judge_exit(int status, void *unused)
{
    (void)unused;
    if (exit_judge() && status % 256 == 0)
        exit(EXIT_FAILURE);
}

void system_at_exit(bool (*judge)(void))
{
    exit_judge = judge;
    on_exit(judge_exit, NULL);
}
#else
static void judge_exit(void)
{
    if (!exit_judge())
        return;
    fflush(NULL);
    _exit(EXIT_FAILURE);
}

void system_at_exit(bool (*judge)(void))
{
    exit_judge = judge;
    atexit(judge_exit);
}
#endif

char *system_current_folder(void)
{
    return getcwd(NULL, 0);
}

void system_set_variable(const char *name, const char *value)
{
    if (value)
        setenv(name, value, true);
    else
        unsetenv(name);
}

FILE *system_open_file(const char *path, const char *mode)
{
    return fopen(path, mode);
}

void *system_map_new_file(const char *path, size_t size, bool is_private)
{
    int file = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0)
        return NULL;
    if (!is_private)
        fchmod(file, 0644);
    /* Write real zeros. With a sparse file, a full disk would kill the program at its first
     * store. */
    void *zeros = calloc(size, 1);
    void *view = zeros && write(file, zeros, size) == (ssize_t)size
                     ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                     : MAP_FAILED;
    free(zeros);
    close(file);
    return view == MAP_FAILED ? NULL : view;
}

bool system_make_unnamed(struct unnamed_file *out)
{
    if (!(out->file = tmpfile()))
        return false;
    fcntl(fileno(out->file), F_SETFD, FD_CLOEXEC);
    snprintf(out->path, sizeof out->path, "/proc/self/fd/%d", fileno(out->file));
    if (access(out->path, W_OK) == 0)
        return true;
    fclose(out->file);
    return false;
}

void system_discard(const struct unnamed_file *file, uint64_t size)
{
#ifdef FALLOC_FL_PUNCH_HOLE
    fallocate(fileno(file->file), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, (off_t)size);
#else
    (void)file, (void)size;
#endif
}

const char *system_own_path(void)
{
    Dl_info info;
    return dladdr(locks, &info) ? info.dli_fname : "";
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

bool system_make_writable(void *start, size_t size)
{
    size_t before = (uintptr_t)start % (size_t)sysconf(_SC_PAGESIZE);
    return mprotect((char *)start - before, before + size, PROT_READ | PROT_WRITE) == 0;
}

size_t system_callers(void **addresses, size_t most)
{
    return (size_t)backtrace(addresses, (int)most);
}

static const char *file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

#ifdef __APPLE__
uint64_t system_library_count(void)
{
    return _dyld_image_count();
}

bool system_has_library(const char *part)
{
    for (uint32_t i = 0; i < _dyld_image_count(); i++)
        if (strstr(file_name(_dyld_get_image_name(i)), part))
            return true;
    return false;
}

bool system_program_has(const char *text)
{
    (void)text;
    return false;
}

void system_library_at(const void *address, char name[LONGEST_FILE_NAME])
{
    Dl_info info;
    snprintf(name, LONGEST_FILE_NAME, "%s",
             dladdr(address, &info) ? file_name(info.dli_fname) : "");
}
#else
static int count_loads(struct dl_phdr_info *library, size_t size, void *count)
{
    (void)size;
    *(uint64_t *)count = library->dlpi_adds;
    return true;
}

uint64_t system_library_count(void)
{
    uint64_t count = 0;
    dl_iterate_phdr(count_loads, &count);
    return count;
}

static int is_named(struct dl_phdr_info *library, size_t size, void *part)
{
    (void)size;
    return strstr(file_name(library->dlpi_name), part) != NULL;
}

bool system_has_library(const char *part)
{
    return dl_iterate_phdr(is_named, (void *)part);
}

/* The main program is visited first, so this always ends the walk. Returns 1 if it has the text. */
static int has_text(struct dl_phdr_info *program, size_t size, void *text)
{
    (void)size;
    for (size_t i = 0; i < program->dlpi_phnum; i++) {
        const ElfW(Phdr) *part = &program->dlpi_phdr[i];
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        const void *start = (const void *)(program->dlpi_addr + part->p_vaddr);
        if (part->p_type == PT_LOAD && (part->p_flags & (PF_R | PF_W)) == PF_R &&
            memmem(start, part->p_filesz, text, strlen(text) + 1))
            return 1;
    }
    return -1;
}

bool system_program_has(const char *text)
{
    return dl_iterate_phdr(has_text, (void *)text) == 1;
}

struct search {
    uintptr_t address;
    char *name;
};

static int holds_address(struct dl_phdr_info *library, size_t size, void *data)
{
    const struct search *search = data;
    (void)size;
    for (size_t i = 0; i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *part = &library->dlpi_phdr[i];
        if (part->p_type == PT_LOAD &&
            search->address - library->dlpi_addr - part->p_vaddr < part->p_memsz) {
            snprintf(search->name, LONGEST_FILE_NAME, "%s", file_name(library->dlpi_name));
            return true;
        }
    }
    return false;
}

/* dladdr would also search the library's symbols, which takes far longer. */
void system_library_at(const void *address, char name[LONGEST_FILE_NAME])
{
    *name = '\0';
    dl_iterate_phdr(holds_address, &(struct search){(uintptr_t)address, name});
}
#endif
