/* The parent's side of the probe. A static binary cannot load drivers, and a driver may crash or
 * hang, so every question goes to a child with a deadline. */
#ifndef PROBE_PROBE_H
#define PROBE_PROBE_H

#include "catalog/catalog.h"
#include "like/profile.h"

struct probe {
    struct strings env; /* changes to the environment, as for struct proc */
    double timeout;
    /* Set to imitate one program. Otherwise the probe acts as any C or C++ program, with the usual
     * loader. */
    bool one_program;
    const char *loader;
    struct strings preload;
    struct strings opened;   /* those in `preload` that the program opens at run time */
    struct strings imports;  /* what a Python script imports first */
    bool imports_last;       /* import them only after listing the devices */
    bool fresh_python_cache; /* start with an empty cache, not a copy of the user's */
    struct strings require;  /* capabilities to test on each device that lists them */
    struct strings reset;    /* conditions (os/conditions.h) to reset to their usual values */
    struct strings drivers;  /* if any, load these with no loader, and list the last */
    bool whole_log;
    bool skip_c, skip_cxx; /* experiments repeat only the kind of program that failed */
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
    FAULT_WRONG,
    FAULT_LOOKUP /* asking for the device by its type fails */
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
    struct strings features;    /* extensions, and the words that --require takes */
    const struct profile *like; /* the GPU that it imitates, or NULL */
    struct strings unmatched;   /* the GPU's properties that the runtime cannot match */
    struct strings properties;  /* of a real GPU: "NAME=value" */
    struct test_list tests;
    struct strings unexercised;      /* required and listed, but we have no kernel to test them */
    struct strings replaced_signals; /* signals whose handlers its driver has replaced */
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

void probe_list(const struct probe *probe, struct listing *out);

/* Fills in each device's tests: as a C and as a C++ program, side by side, on empty caches. */
void probe_test(const struct probe *probe, const struct device_list *devices);

/* Runs the kernel that needs half of a thread's usual stack. */
struct outcome probe_stack_use(const struct probe *probe, const struct device *device);
/* The first test that the device failed, or NULL. */
const struct test *probe_failed_test(const struct device *device);

#endif
