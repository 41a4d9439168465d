/* Links modules that were made apart. OpenCL links only before it builds, so a module with imports
 * is built anew, together with the sources of the modules that it needs. */
#ifndef GUEST_LEVEL_ZERO_LINK_H
#define GUEST_LEVEL_ZERO_LINK_H

#include "guest/level_zero/module.h"

/* Whether it imports something that it does not define, and that no compiler supplies. */
bool link_is_needed(ze_module_handle_t module);

ze_result_t link_modules(uint32_t count, ze_module_handle_t *modules,
                         ze_module_build_log_handle_t *log_out);

#endif
