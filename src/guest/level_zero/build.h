/* Has the OpenCL runtime build one program from one or more sources. */
#ifndef GUEST_LEVEL_ZERO_BUILD_H
#define GUEST_LEVEL_ZERO_BUILD_H

#include "guest/level_zero/log.h"
#include "guest/level_zero/opencl.h"
#include "guest/level_zero/source.h"

/* Returns NULL if the build fails. The runtime's messages go to `log` in either case. */
cl_program build_program(const struct source *sources, size_t count,
                         ze_module_build_log_handle_t log);

#endif
