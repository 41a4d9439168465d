/* The layer's stages on the fake driver, with a clock that only the test moves. */
#ifndef TESTS_LAYER_BENCH_H
#define TESTS_LAYER_BENCH_H

#include "guest/layer/api.h"
#include "like/record_format.h"

#include <string.h>

/* The settings of a small GPU with OpenCL 1.2 and no extension. */
#define BENCH_GPU                                                                                  \
    "CL_DEVICE_NAME=Card\nCL_DEVICE_VERSION=OpenCL 1.2\nCL_DEVICE_OPENCL_C_VERSION=OpenCL C 1.2\n" \
    "CL_DEVICE_EXTENSIONS=\n"

extern cl_icd_dispatch cl; /* as a program sees it */
extern cl_device_id device;
extern cl_context context;
extern cl_command_queue queue; /* in order */

/* The fake driver's table, which a test may change before bench_start. */
cl_icd_dispatch *bench_driver(void);
/* Attaches the stages with these settings and a new record. Call it once. */
void bench_start(const char *lines);
/* Releases the queue and the context. Gives whether the driver and the layer then have nothing. */
bool bench_stop(void);

/* Moves the clock on, and runs the layer's timer once. */
void bench_pass(double seconds);

/* The first entry in the record's files with that subject and `words` in its message; or NULL. It
 * lasts until the next call. */
const struct record_entry *bench_entry(const char *subject, const char *words);
/* The second gives what has gone to stderr since the first. */
void bench_listen(void);
const char *bench_heard(void);

#endif
