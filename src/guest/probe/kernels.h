/* The kernels of the compute check, each with its inputs and the host's own answers. */
#ifndef GUEST_PROBE_KERNELS_H
#define GUEST_PROBE_KERNELS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { WORK_ITEMS = 256, LARGEST_GROUP = 64, LANES = 8, MOST_RESULTS = 6 };

/* Large enough for any kernel's input or output. */
union data {
    uint32_t words[WORK_ITEMS * LANES * MOST_RESULTS];
    float floats[WORK_ITEMS * LANES * MOST_RESULTS];
    double doubles[WORK_ITEMS * MOST_RESULTS];
};

/* The facts about a device on which the right answer depends. */
struct tolerance {
    size_t group;
    bool embedded;  /* the embedded profile allows larger errors */
    bool truncates; /* an embedded device may round floats toward zero */
    bool no_long;   /* it may also lack 64-bit integers; the kernels then get -DNO_LONG */
};

/* Each kernel is called as NAME(input, output) over WORK_ITEMS items; the output starts as zeros.
 */
struct kernel {
    const char *name;
    const char *extension; /* the device must have it for this kernel to run; or NULL */
    const char *source;
    void (*fill)(union data *input);
    /* Describes the first wrong value in `why`. */
    bool (*verify)(const union data *input, const union data *output,
                   const struct tolerance *device, char *why, size_t room);
};

enum { KERNEL_COUNT = 5 };
extern const struct kernel KERNELS[KERNEL_COUNT];

#endif
