/* The addresses of modules' variables. */
#ifndef GUEST_LEVEL_ZERO_VARIABLE_H
#define GUEST_LEVEL_ZERO_VARIABLE_H

#include "guest/level_zero/api.h"

ze_result_t variable_find(ze_module_handle_t module, const char *name, size_t *size_out,
                          void **out);

#endif
