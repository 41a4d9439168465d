/* The parent's side of the probe. A static binary cannot load drivers, and a driver may crash or
 * hang, so every question goes to a child with a deadline. */
#ifndef PROBE_PROBE_H
#define PROBE_PROBE_H

#include "catalog/catalog.h"

struct probe {
    struct strings env; /* changes to the environment, as for struct proc */
    double timeout;
    /* Set to imitate one program. Otherwise the probe acts as any C or C++ program, with the usual
     * loader. */
    bool one_program;
    const char *loader;
    struct strings preload;
    struct strings drivers; /* if any, these are called with no loader, and the last is listed */
    bool whole_log;
    const char *scratch;
    struct strings launcher;
    const struct catalog *catalog; /* for the runtimes' traits; it must be set */
};

enum fault {
    FAULT_NONE,
    FAULT_ERROR,
    FAULT_NO_LOADER,
    FAULT_ABSENT,
    FAULT_CRASH,
    FAULT_HANG,
    FAULT_ZEROS,
    FAULT_WRONG
};

struct outcome {
    enum fault fault;
    const char *message; /* set with a fault */
    const char *log;     /* what the drivers printed */
};

struct test {
    const char *name;
    bool cxx; /* run with the system's libstdc++ loaded first */
    struct outcome outcome;
};
LIST_TYPE(test_list, struct test);

struct platform {
    const char *name, *library;
    unsigned device_count;
};
LIST_TYPE(platform_list, const struct platform);

struct device {
    const struct platform *platform;
    unsigned index;
    const char *name, *type, *driver_version, *version;
    struct strings features; /* extensions, and the words that --require takes */
    struct test_list tests;
};
LIST_TYPE(device_list, struct device);

struct listing {
    const char *loader, *loader_name; /* either may be NULL */
    const char *interceptor;          /* a preloaded library that takes the calls first, or NULL */
    struct platform_list platforms;
    struct device_list devices;
    struct outcome outcome;
};

bool probe_open(struct probe *probe, struct err *e);
void probe_close(struct probe *probe);

/* The folder in which a runtime would cache kernels, and the variable that chose it or NULL.
 * NULL if that is not known. */
const char *probe_kernel_cache(const struct kernel_cache *cache, const struct strings *env,
                               const char **variable);
void probe_list(const struct probe *probe, struct listing *out);

/* Fills in each device's tests: as a C and as a C++ program, side by side, on empty caches. */
void probe_test(const struct probe *probe, const struct device_list *devices);

/* The first test that the device failed, or NULL. */
const struct test *probe_failed_test(const struct device *device);

#endif
