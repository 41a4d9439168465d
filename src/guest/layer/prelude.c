#include "guest/layer/prelude.h"

#include "guest/layer/added_options.h"
#include "guest/layer/objects.h"
#include "guest/layer/settings.h"
#include "guest/layer/stages.h"
#include "guest/layer/system.h"

#include <stdlib.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static struct api next;
static struct text prelude;
/* A simulator quotes a faulty line by its position in the source, which a prelude would shift. So
 * it gets the prelude from this file, through -include. Other runtimes do not take that option. */
static struct unnamed_file header;
static struct text include_option;

void prelude_add(const char *text)
{
    text_add(&prelude, "%s", text);
    if (include_option.data) {
        fputs(text, header.file);
        fflush(header.file);
    }
}

void prelude_join(struct text *out, const char *before, const char *source)
{
    size_t mark = text_starts(source, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    text_add(out, "%.*s%s\n#line 1\n%s", (int)mark, source, before, source + mark);
}

static cl_program CL_API_CALL create_program(cl_context context, cl_uint count,
                                             const char **strings, const size_t *lengths,
                                             cl_int *errcode_ret)
{
    struct text source = {0}, whole = {0};
    if (text_add_source(&source, count, strings, lengths))
        prelude_join(&whole, prelude.data, source.data);
    cl_program program =
        whole.data
            ? next.core.clCreateProgramWithSource(context, 1, (const char **)&whole.data, NULL,
                                                  errcode_ret)
            : next.core.clCreateProgramWithSource(context, count, strings, lengths, errcode_ret);
    free(source.data), free(whole.data);
    return program;
}

static cl_int CL_API_CALL get_program_info(cl_program program, cl_program_info name,
                                           QUERY_PARAMETERS)
{
    const struct object *object =
        name == CL_PROGRAM_SOURCE ? objects_find(program, OBJECT_PROGRAM) : NULL;
    return object && object->program.source ? answer_string(object->program.source, QUERY)
                                            : next.core.clGetProgramInfo(program, name, QUERY);
}

static char *with_header(const char *options)
{
    struct text all = {0};
    text_add(&all, "%s%s", options ? options : "", include_option.data);
    return all.data;
}

static cl_int CL_API_CALL build_program(cl_program program, cl_uint num_devices,
                                        const cl_device_id *devices, const char *options,
                                        program_callback notify, void *user_data)
{
    char *all = with_header(options);
    cl_int status = next.core.clBuildProgram(program, num_devices, devices, all, notify, user_data);
    free(all);
    return status;
}

static cl_int CL_API_CALL compile_program(cl_program program, cl_uint num_devices,
                                          const cl_device_id *devices, const char *options,
                                          cl_uint num_headers, const cl_program *headers,
                                          const char **names, program_callback notify,
                                          void *user_data)
{
    char *all = with_header(options);
    cl_int status = next.core.clCompileProgram(program, num_devices, devices, all, num_headers,
                                               headers, names, notify, user_data);
    free(all);
    return status;
}

static cl_int CL_API_CALL get_build_info(cl_program program, cl_device_id device,
                                         cl_program_build_info name, QUERY_PARAMETERS)
{
    return added_options_hide(&next, include_option.data, program, device, name, QUERY);
}

void prelude_attach(struct api *api)
{
    next = *api;
    prelude_add("");
    if (!settings_simulate() || !system_make_unnamed(&header)) {
        REPLACE(api->core.clCreateProgramWithSource, create_program);
        REPLACE(api->core.clGetProgramInfo, get_program_info);
        return;
    }
    text_add(&include_option, " -include %s", header.path);
    REPLACE(api->core.clBuildProgram, build_program);
    REPLACE(api->core.clCompileProgram, compile_program);
    REPLACE(api->core.clGetProgramBuildInfo, get_build_info);
}
