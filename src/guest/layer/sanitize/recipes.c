/* The stage that notes how each program was built, as a recipe (job.h), so that the simulator can
 * build it too. The recipe is also appended to the program's binary. Otherwise nothing would be
 * replayed for a program that loads binaries from its own cache. */
#include "guest/layer/compiler/scan.h"
#include "guest/layer/endings.h"
#include "guest/layer/objects.h"
#include "guest/layer/sanitize/job.h"
#include "guest/layer/settings.h"
#include "guest/layer/stages.h"
#include "guest/layer/system.h"

#include <stdlib.h>
#include <string.h>

#define MARK "ocl-setup recipe"

static struct api next;

static void add_part(struct text *recipe, enum recipe_tag tag, const char *text)
{
    text_add(recipe, "%c%s", tag, text ? text : "");
    text_add_bytes(recipe, "", 1);
}

/* Notes a hash of each included header, so that a later replay can tell if one has changed. */
static void add_files(struct text *recipe, const char *source, const char *options)
{
    struct text paths = {0}, content = {0}, line = {0};
    struct scan scan = {.paths = &paths};
    if (strstr(source, "include"))
        scan_source(&scan, source, options);
    for (size_t at = 0; at < paths.size; at += strlen(paths.data + at) + 1) {
        content.size = line.size = 0;
        text_add_file(&content, paths.data + at);
        text_add(&line, "%llx %s", (unsigned long long)table_key(content.data, content.size),
                 paths.data + at);
        add_part(recipe, RECIPE_FILE, line.data);
    }
    scan_release(&scan);
    free(paths.data), free(content.data), free(line.data);
}

/* Notes the device's extensions and version macros. The replay must take the same #if branches as
 * the real build, since the host code relies on them. */
static void add_device(struct text *recipe, cl_program program, const char *options)
{
    struct text devices, extensions, version, macros = {0};
    ASK(&devices, next.core.clGetProgramInfo, program, CL_PROGRAM_DEVICES);
    cl_device_id device = devices.size ? *(cl_device_id *)devices.data : NULL;
    ASK(&extensions, next.core.clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS);
    ASK(&version, next.core.clGetDeviceInfo, device, CL_DEVICE_VERSION);
    const char *asked = strstr(options, "-cl-std=");
    text_add(&macros,
             "#undef __OPENCL_VERSION__\n#define __OPENCL_VERSION__ %u\n"
             "#undef __OPENCL_C_VERSION__\n#define __OPENCL_C_VERSION__ %u\n",
             text_version(version.data), asked ? text_version(asked) : settings.default_language);
    add_part(recipe, RECIPE_EXTENSIONS, extensions.data);
    add_part(recipe, RECIPE_MACROS, macros.data);
    free(devices.data), free(extensions.data), free(version.data), free(macros.data);
}

static void set_recipe(struct object *program, struct text recipe)
{
    system_lock(LOCK_OBJECTS);
    free(program->program.recipe.data);
    program->program.recipe = recipe;
    system_unlock(LOCK_OBJECTS);
}

/* Call it before the build, whose callback may already launch a kernel or fetch the binary. */
static void note_build(cl_program program, const char *options, cl_uint num_headers,
                       const cl_program *headers, const char **names)
{
    struct object *object = objects_find(program, OBJECT_PROGRAM);
    struct text recipe = {0};
    if (!object || !object->program.source)
        return;
    system_lock(LOCK_OBJECTS);
    bool has_kernels = object->program.kernels;
    system_unlock(LOCK_OBJECTS);
    if (has_kernels) /* the runtime will refuse to rebuild it */
        return;
    char *folder = system_current_folder();
    options = options ? options : "";
    add_part(&recipe, RECIPE_SOURCE, object->program.source);
    add_part(&recipe, RECIPE_OPTIONS, options);
    add_part(&recipe, RECIPE_FOLDER, folder);
    add_device(&recipe, program, options);
    add_files(&recipe, object->program.source, options);
    for (cl_uint i = 0; headers && names && i < num_headers; i++) {
        const struct object *header = objects_find(headers[i], OBJECT_PROGRAM);
        if (!header || !header->program.source)
            continue;
        add_part(&recipe, RECIPE_HEADER_NAME, names[i]);
        add_part(&recipe, RECIPE_HEADER, header->program.source);
        add_files(&recipe, header->program.source, options);
    }
    set_recipe(object, recipe);
    free(folder);
}

static cl_int CL_API_CALL build_program(cl_program program, cl_uint num_devices,
                                        const cl_device_id *devices, const char *options,
                                        program_callback notify, void *user_data)
{
    note_build(program, options, 0, NULL, NULL);
    return next.core.clBuildProgram(program, num_devices, devices, options, notify, user_data);
}

static cl_int CL_API_CALL compile_program(cl_program program, cl_uint num_devices,
                                          const cl_device_id *devices, const char *options,
                                          cl_uint num_headers, const cl_program *headers,
                                          const char **names, program_callback notify,
                                          void *user_data)
{
    note_build(program, options, num_headers, headers, names);
    return next.core.clCompileProgram(program, num_devices, devices, options, num_headers, headers,
                                      names, notify, user_data);
}

static struct text recipe_of(cl_program program)
{
    struct text copy = {0};
    system_lock(LOCK_OBJECTS);
    const struct object *object = objects_find_locked(program, OBJECT_PROGRAM);
    if (object && object->program.recipe.size)
        text_add_bytes(&copy, object->program.recipe.data, object->program.recipe.size);
    system_unlock(LOCK_OBJECTS);
    return copy;
}

static cl_program CL_API_CALL link_program(cl_context context, cl_uint num_devices,
                                           const cl_device_id *devices, const char *options,
                                           cl_uint num_inputs, const cl_program *inputs,
                                           program_callback notify, void *user_data,
                                           cl_int *errcode_ret)
{
    struct text recipe = {0};
    bool is_whole = true;
    cl_program program =
        next.core.clLinkProgram(context, num_devices, devices, options, num_inputs, inputs, NULL,
                                notify ? NULL : user_data, errcode_ret);
    struct object *object = objects_find(program, OBJECT_PROGRAM);
    for (cl_uint i = 0; object && i < num_inputs; i++) {
        struct text part = recipe_of(inputs[i]);
        is_whole &= part.size > 0;
        if (is_whole)
            text_add_bytes(&recipe, part.data, part.size);
        free(part.data);
    }
    if (object && is_whole)
        set_recipe(object, recipe);
    else
        free(recipe.data);
    if (program && notify)
        notify(program, user_data);
    return program;
}

static cl_int CL_API_CALL get_program_info(cl_program program, cl_program_info name,
                                           QUERY_PARAMETERS)
{
    return endings_answer(&next, MARK, recipe_of, program, name, QUERY);
}

static cl_program CL_API_CALL create_with_binary(cl_context context, cl_uint num_devices,
                                                 const cl_device_id *devices, const size_t *lengths,
                                                 const unsigned char **binaries,
                                                 cl_int *binary_status, cl_int *errcode_ret)
{
    struct text recipe = {0};
    cl_program program = endings_create(&next, MARK, &recipe, context, num_devices, devices,
                                        lengths, binaries, binary_status, errcode_ret);
    struct object *object = objects_find(program, OBJECT_PROGRAM);
    if (object)
        set_recipe(object, recipe);
    else
        free(recipe.data);
    return program;
}

/* Programs key their binary caches by the driver's version. Change it, so that they do not reuse a
 * binary that has no recipe. */
static cl_int CL_API_CALL get_device_info(cl_device_id device, cl_device_info name,
                                          QUERY_PARAMETERS)
{
    struct text own = {0}, version = {0};
    if (name == CL_DRIVER_VERSION && !settings.is_quiet)
        ASK(&own, next.core.clGetDeviceInfo, device, name);
    if (own.size)
        text_add(&version, "%s (sanitized)", own.data);
    free(own.data);
    return version.size ? answer_text(&version, QUERY)
                        : next.core.clGetDeviceInfo(device, name, QUERY);
}

void recipes_attach(struct api *api)
{
    next = *api;
    REPLACE(api->core.clBuildProgram, build_program);
    REPLACE(api->core.clCompileProgram, compile_program);
    REPLACE(api->core.clLinkProgram, link_program);
    REPLACE(api->core.clGetProgramInfo, get_program_info);
    REPLACE(api->core.clCreateProgramWithBinary, create_with_binary);
    REPLACE(api->core.clGetDeviceInfo, get_device_info);
}
