/* The .pth file that gives one Python interpreter its wiring, with nothing activated. */
#ifndef WIRE_HOOK_H
#define WIRE_HOOK_H

#include "host/python.h"

const char *hook_path(const struct python *python);

/* `variables` are a root's. `earlier` is the user's own OCL_ICD_VENDORS that they include, or NULL.
 */
const char *hook_text(const struct python *python, const struct strings *variables,
                      const char *earlier);

#endif
