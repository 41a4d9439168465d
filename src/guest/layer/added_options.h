/* Keeps build options that a stage has added out of the program's sight. */
#ifndef GUEST_LAYER_ADDED_OPTIONS_H
#define GUEST_LAYER_ADDED_OPTIONS_H

#include "guest/layer/api.h"

/* Forwards clGetProgramBuildInfo to `next`. In the answer to CL_PROGRAM_BUILD_OPTIONS, it removes
 * `added` and all that follows. */
cl_int added_options_hide(const struct api *next, const char *added, cl_program program,
                          cl_device_id device, cl_program_build_info name, QUERY_PARAMETERS);

#endif
