/* An ending is data that a stage appends to a program's binary, and gets back when that binary is
 * loaded. The ending's size and the stage's mark come after it. */
#ifndef GUEST_LAYER_ENDINGS_H
#define GUEST_LAYER_ENDINGS_H

#include "guest/layer/text.h"

/* Answers clGetProgramInfo, with an ending added to each binary. `ending_of` returns the ending,
 * which this function frees. An empty one leaves the binaries alone. */
cl_int endings_answer(const struct api *next, const char *mark,
                      struct text (*ending_of)(cl_program), cl_program program,
                      cl_program_info name, QUERY_PARAMETERS);

/* Calls clCreateProgramWithBinary on the binaries without their endings. The last ending that it
 * finds goes in `ending`. */
cl_program endings_create(const struct api *next, const char *mark, struct text *ending,
                          cl_context context, cl_uint num_devices, const cl_device_id *devices,
                          const size_t *lengths, const unsigned char **binaries,
                          cl_int *binary_status, cl_int *errcode_ret);

#endif
