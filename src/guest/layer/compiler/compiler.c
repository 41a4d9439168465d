/* The stage that builds programs as the GPU's compiler would: with its default language, its macros
 * and its precision. A source that uses something the GPU lacks fails to build. */
#include "guest/layer/compiler/language.h"
#include "guest/layer/compiler/options.h"
#include "guest/layer/compiler/trials.h"
#include "guest/layer/limits/sub_groups.h"
#include "guest/layer/prelude.h"
#include "guest/layer/stages.h"
#include "guest/layer/system.h"

#include <stdlib.h>
#include <string.h>

#define ARG_INFO "-cl-kernel-arg-info"
/* If a build defines this prefix followed by a macro's name, the prelude undefines that macro. A
 * runtime's built-in functions can depend on such macros, so a build loses only those that its
 * source mentions. */
#define UNDEFINE "OCL_SETUP_NO_"
/* With this prefix, the prelude hides a built-in name that the GPU lacks. That is for a source
 * which declares the name itself, since the runtime's built-in would clash with its declaration. */
#define HIDE "OCL_SETUP_OWN_"
/* If a build defines this macro, the prelude makes each kernel require that sub-group size. */
#define SUB_GROUP "OCL_SETUP_SUB_GROUP"
/* If a build defines this, the prelude makes it fail. */
#define REFUSE "OCL_SETUP_REFUSE"

/* Options that a GPU with the extension takes, and a CPU's compiler does not. */
static const struct {
    const char *extension, *prefix;
    bool takes_value;
} VENDOR_OPTIONS[] = {
    {"cl_nv_compiler_options", "-cl-nv-arch", true},
    {"cl_nv_compiler_options", "-cl-nv-", false},
    {"cl_amd_device_attribute_query", "-O", false},
    {"cl_amd_device_attribute_query", "-fno-bin-", false},
    {"cl_intel_device_attribute_query", "-cl-intel-", false},
};

static struct api next;
static struct text lacking_macros, lacking_names; /* set once, under LOCK_OBJECTS */

static void write_prelude(void)
{
    struct text lines = {0};
    const char *rest = lacking_macros.data;
    text_add(&lines,
             "#ifdef " SHOWN_LANGUAGE "\n#undef __OPENCL_C_VERSION__\n"
             "#define __OPENCL_C_VERSION__ " SHOWN_LANGUAGE "\n#endif\n"
             "#if __OPENCL_VERSION__ > %u\n#undef __OPENCL_VERSION__\n"
             "#define __OPENCL_VERSION__ %u\n#endif\n",
             settings.version, settings.version);
    for (char macro[LONGEST_WORD]; text_next_word(&rest, macro);)
        text_add(&lines, "#ifdef " UNDEFINE "%s\n#undef %s\n#endif\n", macro, macro);
    text_add(&lines,
             "#ifdef " SUB_GROUP "\n"
             "#define __kernel __attribute__((intel_reqd_sub_group_size(" SUB_GROUP "))) __kernel\n"
             "#define kernel __kernel\n#endif\n");
    text_add(&lines, "#ifdef " REFUSE "\n#error the GPU would refuse this build\n#endif\n");
    language_add_names(&lacking_names, SUPPORT_NONE);
    rest = lacking_names.data;
    for (char name[LONGEST_WORD]; text_next_word(&rest, name);)
        text_add(&lines, "#ifdef " HIDE "%s\n#undef %s\n#define %s %s" HIDDEN "\n#endif\n", name,
                 name, name, name);
    prelude_add(lines.data);
    free(lines.data);
}

/* The prelude depends on the device, so it is written when the first program is created. */
static cl_program CL_API_CALL create_program(cl_context context, cl_uint count,
                                             const char **strings, const size_t *lengths,
                                             cl_int *errcode_ret)
{
    struct text devices = {0}, macros = {0};
    system_lock(LOCK_OBJECTS);
    bool is_first = !lacking_macros.data && objects_find_locked(context, OBJECT_CONTEXT);
    system_unlock(LOCK_OBJECTS);
    if (is_first) {
        ASK(&devices, next.core.clGetContextInfo, context, CL_CONTEXT_DEVICES);
        text_add(&macros, " ");
        language_add_lacking_macros(&macros, devices.size ? *(cl_device_id *)devices.data : NULL);
        system_lock(LOCK_OBJECTS);
        if (!lacking_macros.data) {
            text_add(&lacking_macros, "%s", macros.data);
            write_prelude();
        }
        system_unlock(LOCK_OBJECTS);
    }
    free(devices.data), free(macros.data);
    return next.core.clCreateProgramWithSource(context, count, strings, lengths, errcode_ret);
}

static unsigned default_language(cl_device_id device)
{
    struct text version;
    ASK(&version, next.core.clGetDeviceInfo, device, CL_DEVICE_VERSION);
    bool runtime_has_it = text_version(version.data) >= settings.default_language;
    free(version.data);
    return runtime_has_it ? settings.default_language : 120;
}

static void prepare_source(struct build *build, const char *options)
{
    const char *rest = lacking_macros.data;
    scan_options(&build->scan, options);
    scan_source(&build->scan, build->object->program.source, options);
    for (cl_uint i = 0; build->headers && i < build->num_headers; i++) {
        const struct object *header = objects_find(build->headers[i], OBJECT_PROGRAM);
        if (header && header->program.source)
            scan_source(&build->scan, header->program.source, options);
    }
    build->language = options_language(options);
    build->names_language = build->language;
    if (!build->language)
        build->language = default_language(build->device);
    if (build->language != OTHER_LANGUAGE)
        options_erase(build->options.data, "-cl-std=", false);
    for (char macro[LONGEST_WORD]; text_next_word(&rest, macro);) {
        unsigned use = scan_word(&build->scan, macro);
        if ((use || build->scan.is_partial) && !(use & WORD_GIVEN))
            text_add(&build->options, " -D" UNDEFINE "%s", macro);
    }
    rest = lacking_names.data;
    for (char name[LONGEST_WORD]; text_next_word(&rest, name);)
        if ((scan_word(&build->scan, name) & (WORD_DECLARED | WORD_GIVEN | WORD_TESTED)) ==
            WORD_DECLARED)
            text_add(&build->options, " -D" HIDE "%s", name);
    cl_uint sub_group = build->scan.has_sub_groups &&
                                gpu_reports(CLIENT_OPENCL, DEVICE_MAX_NUM_SUB_GROUPS) &&
                                !scan_word(&build->scan, "intel_reqd_sub_group_size")
                            ? sub_groups_size(objects_handle(build->object->parent))
                            : 0;
    if (sub_group)
        text_add(&build->options, " -D" SUB_GROUP "=%u", sub_group);
    if (!gpu_has_extension(CLIENT_OPENCL, "cl_khr_fp64"))
        text_add(&build->options, " -cl-single-precision-constant");
}

static cl_int build_with(const struct build *build, const char *options)
{
    return build->only_compiles
               ? next.core.clCompileProgram(build->program, build->num_devices, build->devices,
                                            options, build->num_headers, build->headers,
                                            build->header_names, NULL, NULL)
               : next.core.clBuildProgram(build->program, build->num_devices, build->devices,
                                          options, NULL, NULL);
}

static cl_int build_as(const struct build *build, unsigned language)
{
    struct text options = {0};
    text_add(&options, "%s", build->options.data);
    if (language > OTHER_LANGUAGE)
        text_add(&options, " -cl-std=CL%u.%u", language / 100, language / 10 % 10);
    if (language != build->language)
        text_add(&options, " -D" SHOWN_LANGUAGE "=%u", build->language);
    cl_int status = build_with(build, options.data);
    free(options.data);
    return status;
}

/* A runtime may declare its image functions only in OpenCL C 3.0, or may support 3.0 but not 2.0.
 * The source is then built as 3.0, but __OPENCL_C_VERSION__ keeps the version that was asked
 * for. */
static bool needs_newest_language(const char *log, unsigned language)
{
    const char *line = strstr(log, "undeclared identifier '_cl_"),
               *word = line ? strstr(line, "_image") : NULL;
    if (language == 200)
        return strstr(log, "support that OpenCL C version");
    return language > OTHER_LANGUAGE && language < 200 && word && word < line + strcspn(line, "\n");
}

static cl_int build_source(const struct build *build)
{
    struct text log;
    cl_int status = build_as(build, build->language);
    if (!status)
        return status;
    ASK(&log, next.core.clGetProgramBuildInfo, build->program, build->device, CL_PROGRAM_BUILD_LOG);
    if (needs_newest_language(log.data, build->language))
        status = build_as(build, 300);
    else if (strstr(log.data, "'__nvvm_") || strstr(log.data, "'__builtin_amdgcn_") ||
             strstr(log.data, "'amd_"))
        gpu_refuse(status, KIND_LANGUAGE, CALL(clBuildProgram),
                   "the source uses a vendor's own functions, which cannot run on a CPU. The "
                   "profile `gpu` names no vendor");
    free(log.data);
    return status;
}

/* A failed build leaves a program with no code, so the runtime must drop what it had built. */
static cl_int refuse(const struct build *build)
{
    if (build->object->program.options && build_with(build, "-D" REFUSE) == CL_INVALID_OPERATION)
        return CL_INVALID_OPERATION;
    return build->only_compiles ? CL_COMPILE_PROGRAM_FAILURE : CL_BUILD_PROGRAM_FAILURE;
}

static void note_build(const struct build *build, const char *options, char *refusal)
{
    struct program_state *program = &build->object->program;
    system_lock(LOCK_OBJECTS);
    free(program->options), free(program->refusal);
    program->options = text_copy(options, strlen(options));
    program->refusal = refusal;
    program->may_have_constants =
        !build->only_compiles &&
        (scan_may_use(&build->scan, "constant") || scan_may_use(&build->scan, "__constant"));
    program->hides_arg_info = program->source && !strstr(options, ARG_INFO);
    system_unlock(LOCK_OBJECTS);
}

static cl_int build_like_gpu(struct build *build, const char *options)
{
    struct program_state *program = &build->object->program;
    struct text devices;
    char *refusal = NULL;
    ASK(&devices, next.core.clGetProgramInfo, build->program, CL_PROGRAM_DEVICES);
    build->device = devices.size ? *(cl_device_id *)devices.data : NULL;
    free(devices.data);
    /* The stages in limits/ need to know which arguments are `constant`. */
    text_add(&build->options, "%s " ARG_INFO, options);
    for (size_t i = 0; i < COUNT(VENDOR_OPTIONS); i++)
        if (gpu_has_extension(CLIENT_OPENCL, VENDOR_OPTIONS[i].extension))
            options_erase(build->options.data, VENDOR_OPTIONS[i].prefix,
                          VENDOR_OPTIONS[i].takes_value);
    if (program->source) {
        prepare_source(build, options);
        refusal = trials_judge(&next, build);
    }
    cl_int status = refusal           ? refuse(build)
                    : program->source ? build_source(build)
                                      : build_with(build, build->options.data);
    if (status != CL_INVALID_OPERATION)
        note_build(build, options, refusal);
    else
        free(refusal);
    scan_release(&build->scan);
    free(build->options.data);
    return status;
}

/* A build can take several attempts, so we wait for it to end, and then call the program's callback
 * ourselves. */
static cl_int build_and_notify(struct build *build, const char *options, program_callback notify,
                               void *user_data)
{
    if (user_data && !notify)
        return CL_INVALID_VALUE;
    struct object *object = build->object = objects_find(build->program, OBJECT_PROGRAM);
    bool is_ours =
        object && object->parent && (object->program.source || object->client == CLIENT_OPENCL);
    cl_int status =
        is_ours ? build_like_gpu(build, options ? options : "") : build_with(build, options);
    if (notify &&
        (!status || status == CL_BUILD_PROGRAM_FAILURE || status == CL_COMPILE_PROGRAM_FAILURE))
        notify(build->program, user_data);
    return status;
}

static cl_int CL_API_CALL build_program(cl_program program, cl_uint num_devices,
                                        const cl_device_id *devices, const char *options,
                                        program_callback notify, void *user_data)
{
    return build_and_notify(&(struct build){program, num_devices, .devices = devices}, options,
                            notify, user_data);
}

static cl_int CL_API_CALL compile_program(cl_program program, cl_uint num_devices,
                                          const cl_device_id *devices, const char *options,
                                          cl_uint num_headers, const cl_program *headers,
                                          const char **names, program_callback notify,
                                          void *user_data)
{
    struct build build = {program, num_devices,          devices, true, num_headers,
                          headers, .header_names = names};
    return build_and_notify(&build, options, notify, user_data);
}

static cl_int CL_API_CALL get_build_info(cl_program program, cl_device_id device,
                                         cl_program_build_info name, QUERY_PARAMETERS)
{
    const struct object *object = objects_find(program, OBJECT_PROGRAM);
    /* Let the runtime report an invalid program or device. */
    if (!object || next.core.clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_STATUS, 0,
                                                   NULL, &(size_t){0}) != CL_SUCCESS)
        return next.core.clGetProgramBuildInfo(program, device, name, QUERY);
    system_lock(LOCK_OBJECTS);
    const struct program_state *state = &object->program;
    const char *text = name == CL_PROGRAM_BUILD_OPTIONS ? state->options
                       : name == CL_PROGRAM_BUILD_LOG   ? state->refusal
                                                        : NULL;
    bool has_failed = name == CL_PROGRAM_BUILD_STATUS && state->refusal;
    cl_int status = text ? answer_string(text, QUERY) : CL_SUCCESS;
    system_unlock(LOCK_OBJECTS);
    return text         ? status
           : has_failed ? ANSWER(cl_build_status, CL_BUILD_ERROR)
                        : next.core.clGetProgramBuildInfo(program, device, name, QUERY);
}

static cl_int CL_API_CALL get_arg_info(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name,
                                       QUERY_PARAMETERS)
{
    const struct object *object = objects_find(kernel, OBJECT_KERNEL);
    if (!object || !object->parent || !object->parent->program.hides_arg_info ||
        index >= object->kernel.argument_count || object->client != CLIENT_OPENCL)
        return next.core.clGetKernelArgInfo(kernel, index, name, QUERY);
    return gpu_refuse(CL_KERNEL_ARG_INFO_NOT_AVAILABLE, KIND_ARGUMENTS,
                      (struct subject){object->kernel.name, .is_kernel = true},
                      "clGetKernelArgInfo needs a build with " ARG_INFO);
}

void compiler_attach(struct api *api)
{
    next = *api;
    REPLACE(api->core.clCreateProgramWithSource, create_program);
    REPLACE(api->core.clBuildProgram, build_program);
    REPLACE(api->core.clCompileProgram, compile_program);
    REPLACE(api->core.clGetProgramBuildInfo, get_build_info);
    REPLACE(api->core.clGetKernelArgInfo, get_arg_info);
}
