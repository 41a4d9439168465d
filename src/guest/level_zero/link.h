/* Links modules that were created separately. OpenCL cannot link programs that are already built,
 * so a module with imports is built together with the sources of the modules that it needs. */
#ifndef GUEST_LEVEL_ZERO_LINK_H
#define GUEST_LEVEL_ZERO_LINK_H

#include "guest/level_zero/module.h"

/* Whether the module imports a symbol that it does not define itself, and that is not built in. */
bool link_is_needed(ze_module_handle_t module);

ze_result_t link_modules(uint32_t count, ze_module_handle_t *modules,
                         ze_module_build_log_handle_t *log_out);

#endif
