/* One call of clBuildProgram or clCompileProgram. */
#ifndef GUEST_LAYER_COMPILER_BUILD_H
#define GUEST_LAYER_COMPILER_BUILD_H

#include "guest/layer/compiler/scan.h"
#include "guest/layer/objects.h"
#include "guest/layer/text.h"

struct build {
    cl_program program;
    cl_uint num_devices;
    const cl_device_id *devices;
    bool only_compiles;
    cl_uint num_headers;
    const cl_program *headers;
    const char **header_names;

    struct object *object;
    cl_device_id device; /* the first of the program's */
    struct scan scan;
    struct text options; /* for the runtime, but with no -cl-std */
    unsigned language;   /* as from options_language, but never 0 */
    bool names_language; /* the program's own options do */
};

/* The prelude gives __OPENCL_C_VERSION__ this macro's value, if a build has it. */
#define SHOWN_LANGUAGE "OCL_SETUP_LANGUAGE"

#endif
