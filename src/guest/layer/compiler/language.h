/* The parts of OpenCL C that a GPU may lack: their macros, and their functions and types. */
#ifndef GUEST_LAYER_COMPILER_LANGUAGE_H
#define GUEST_LAYER_COMPILER_LANGUAGE_H

#include "guest/layer/compiler/scan.h"
#include "guest/layer/limits/gpu.h"
#include "guest/layer/text.h"

enum support {
    SUPPORT_REPORTED,
    SUPPORT_UNREPORTED, /* the GPU has it, though it does not say so */
    SUPPORT_NONE,
    SUPPORT_GPU_ONLY, /* the GPU has it, and no CPU can */
};

enum support language_property(enum property_index index, uint64_t bits);
enum support language_extension(const char *name);

/* The macros that this device's compiler may define and the GPU's does not, between spaces. */
void language_add_lacking_macros(struct text *macros, cl_device_id device);

/* A name is hidden by a macro that gives it this ending. A use of it then fails, but not if the
 * program has a function or a variable of that name. */
#define HIDDEN "_is_not_on_this_GPU"

/* The names with that support, between spaces. */
void language_add_names(struct text *names, enum support support);
/* Adds the lines that hide each name with that support. False if the scan shows no use of one. */
bool language_hide(struct text *lines, enum support support, const struct scan *scan);

#endif
