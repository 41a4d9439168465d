/* A stage can put bytes of its own at the end of a program's binary, and get them back when that
 * binary is loaded. Their size and the stage's mark follow them. */
#ifndef GUEST_LAYER_ENDINGS_H
#define GUEST_LAYER_ENDINGS_H

#include "guest/layer/text.h"

/* For clGetProgramInfo. `ending_of` gives a text to free, which is empty to leave the binary alone.
 */
cl_int endings_answer(const struct api *next, const char *mark,
                      struct text (*ending_of)(cl_program), cl_program program,
                      cl_program_info name, QUERY_PARAMETERS);

/* For clCreateProgramWithBinary. It adds what the binaries had to `ending`. */
cl_program endings_create(const struct api *next, const char *mark, struct text *ending,
                          cl_context context, cl_uint num_devices, const cl_device_id *devices,
                          const size_t *lengths, const unsigned char **binaries,
                          cl_int *binary_status, cl_int *errcode_ret);

#endif
