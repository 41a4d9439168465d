/* The parts of OpenCL C that a GPU may lack: their macros, and their functions and types. */
#ifndef GUEST_LAYER_COMPILER_LANGUAGE_H
#define GUEST_LAYER_COMPILER_LANGUAGE_H

#include "guest/layer/compiler/scan.h"
#include "guest/layer/limits/gpu.h"
#include "guest/layer/text.h"

enum support {
    SUPPORT_REPORTED,
    SUPPORT_UNREPORTED, /* the GPU has it, but does not report it */
    SUPPORT_NONE,
    SUPPORT_GPU_ONLY, /* the GPU has it, and no CPU can */
};

enum support language_property(enum property_index index, uint64_t bits);
enum support language_extension(const char *name);

/* Appends the macros that this device's compiler may define and the GPU's does not, separated by
 * spaces. */
void language_add_lacking_macros(struct text *macros, cl_device_id device);

/* To hide a name, a macro renames it with this suffix. A use of the built-in then fails to compile,
 * but a function or variable that the program declares under that name still works. */
#define HIDDEN "_is_not_on_this_GPU"

/* Appends the names of the functions and types with that level of support, separated by spaces. */
void language_add_names(struct text *names, enum support support);
/* Appends the directives that hide each name with that level of support. Returns false if the scan
 * shows that the source uses none of those names. */
bool language_hide(struct text *lines, enum support support, const struct scan *scan);

#endif
