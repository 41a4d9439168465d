/* The parent's side of the probe. A static binary cannot load drivers, and a driver may crash or
 * hang, so every question goes to a child with a deadline. */
#ifndef PROBE_PROBE_H
#define PROBE_PROBE_H

#include "base/err.h"

struct probe {
    struct list env; /* changes to the environment, as for struct proc */
    double timeout;
    /* To stand in for one program; else it is any C or C++ program, with the usual loader. */
    bool one_program;
    const char *loader;
    struct list preload;
    struct list drivers; /* if any, these are called with no loader, and the last is listed */
    bool whole_log;
    const char *scratch;
    struct list launcher;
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

struct platform {
    const char *name, *library;
    unsigned device_count;
};

struct device {
    const struct platform *platform;
    unsigned index;
    const char *name, *type, *driver_version, *version;
    struct list features; /* extensions, and the words that --require takes */
    struct list tests;    /* struct test */
};

struct listing {
    const char *loader, *loader_name; /* either may be NULL */
    const char *interceptor;          /* a preloaded library that takes the calls first, or NULL */
    struct list platforms, devices;
    struct outcome outcome;
};

bool probe_open(struct probe *probe, struct err *e);
void probe_close(struct probe *probe);

/* The folder in which PoCL would cache kernels, and the variable that chose it or NULL. */
const char *probe_kernel_cache(const struct list *env, const char **variable);
void probe_list(const struct probe *probe, struct listing *out);

/* Fills in each device's tests: as a C and as a C++ program, side by side, on empty caches. */
void probe_test(const struct probe *probe, const struct list *devices);

/* The first test that the device failed, or NULL. */
const struct test *probe_failed_test(const struct device *device);

#endif
