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
    cl_device_id device; /* the program's first device */
    struct scan scan;
    struct text options; /* the options to give the runtime, without -cl-std=CLx.y */
    unsigned language;   /* as from options_language, but never 0 */
    bool names_language; /* the program's own options have -cl-std */
};

/* If a build defines this macro, the prelude sets __OPENCL_C_VERSION__ to its value. */
#define SHOWN_LANGUAGE "OCL_SETUP_LANGUAGE"

#endif
