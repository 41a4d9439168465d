#include "os/sys.h"

#include "base/path.h"
#include "os/conditions.h"
#include "os/fs.h"
#include "os/proc.h"

#include <locale.h>
#include <pwd.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

static const char *self;

struct strings sys_init(int argc, char **argv)
{
    const char *argv0 = argc ? argv[0] : "ocl-setup";
    struct strings words = {0};
    for (int i = 1; i < argc; i++)
        list_add(&words, argv[i]);
    /* libarchive drops names that the locale cannot spell. */
    setlocale(LC_CTYPE, "C.UTF-8");
    conditions_init();
    self = fs_link_target("/proc/self/exe");
    if (!self) {
        const char *found = strchr(argv0, '/') ? NULL : proc_find(argv0);
        self = fs_resolve(found ? found : argv0);
    }
    return words;
}

void sys_restore(void)
{
    conditions_restore(&(struct strings){0});
}

const char *sys_env(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

struct strings sys_environment(void)
{
    extern char **environ; // NOLINT(readability-redundant-declaration): macOS has no header for it
    struct strings entries = {0};
    for (char **entry = environ; *entry; entry++)
        list_add(&entries, *entry);
    return entries;
}

const char *sys_self(void)
{
    return self;
}

const struct target *sys_target(void)
{
#if defined(__APPLE__) && defined(__x86_64__)
    return target_find("macos-x64");
#elif defined(__APPLE__)
    return target_find("macos-arm64");
#elif defined(__x86_64__)
    return target_find("linux-x64");
#elif defined(__aarch64__)
    return target_find("linux-arm64");
#else
    return target_find("linux-other");
#endif
}

const char *sys_native_path(const char *path)
{
    return path;
}

static const char *user_root(void)
{
    const char *data = sys_env("XDG_DATA_HOME"), *home = sys_env("HOME");
    const struct passwd *account = data || home ? NULL : getpwuid(geteuid());
    if (account)
        home = account->pw_dir;
    if (data)
        return path_join(data, "ocl-setup");
    return home ? path_join(home, ".local/share/ocl-setup") : NULL;
}

struct strings sys_account_roots(void)
{
    struct strings roots = {0};
    const char *caller = sys_env("SUDO_USER");
    for (int i = 0; i < (caller ? 2 : 1); i++) {
        const struct passwd *account = i ? getpwnam(caller) : getpwuid(geteuid());
        if (account)
            list_add(&roots, path_join(account->pw_dir, ".local/share/ocl-setup"));
    }
    return roots;
}

const char *sys_place(enum standard_path place)
{
    switch (place) {
    case PLACE_SYSTEM_ROOT:
        return "/var/lib/ocl-setup";
    case PLACE_SYSTEM_RECORD:
        return "/etc/ocl-setup.json";
    case PLACE_USER_ROOT:
        return user_root();
    case PLACE_SPARE_ROOT:
        return str_format("/var/tmp/ocl-setup-%lu", sys_user());
    case PLACE_SYSTEM_LIBRARIES:
        return "/usr/lib";
    }
    return NULL;
}

unsigned long sys_process(void)
{
    return (unsigned long)getpid();
}

unsigned long sys_user(void)
{
    return geteuid();
}

bool sys_is_root(void)
{
    return geteuid() == 0;
}

unsigned sys_cores(void)
{
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
    return cores > 0 ? (unsigned)cores : 1;
}

void sys_limit_cores(unsigned count)
{
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return;
    for (unsigned core = 0, kept = 0; core < CPU_SETSIZE; core++)
        if (CPU_ISSET(core, &allowed) && ++kept > count)
            CPU_CLR(core, &allowed);
    sched_setaffinity(0, sizeof allowed, &allowed);
#else
    (void)count;
#endif
}

double sys_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

unsigned sys_terminal_width(FILE *file)
{
    struct winsize size;
    if (!isatty(fileno(file)) || str_equal(sys_env("TERM"), "dumb"))
        return 0;
    return ioctl(fileno(file), TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : 80;
}
