/* The runtime's own cache overlooks headers. It would return an old kernel after a header has
 * changed, and we would then store that kernel. But that cache does look at the options. So a build
 * that may read a file gets one more option, which holds its key. */
#include "guest/layer/added_options.h"
#include "guest/layer/cache/keys.h"
#include "guest/layer/cache/stages.h"
#include "guest/layer/system.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define SALT " -DOCL_SETUP_KEY=k"

static struct api next;

/* Returns new options that the caller frees, or NULL if the options need no change. */
static char *salted(const struct request *request)
{
    static atomic_uint serial;
    const struct program *program = programs_find(request->handle);
    struct text options = {0};
    if (!program || !program->source)
        return NULL;
    const struct key key = keys_make(request);
    if (!key.doubt && !key.reads_files && !request->num_inputs)
        return NULL;
    text_add(&options, "%s" SALT, request->options ? request->options : "");
    if (key.doubt)
        text_add(&options, "%lu_%lld_%.0f_%u", system_process(), (long long)time(NULL),
                 system_seconds() * 1e6, serial++);
    else
        text_add(&options, "%s", hash_name(&key.digest).text);
    return options.data;
}

static cl_int CL_API_CALL build_program(cl_program program, cl_uint num_devices,
                                        const cl_device_id *devices, const char *options,
                                        program_callback notify, void *user_data)
{
    char *own = salted(&(struct request){REQUEST_BUILD, .handle = program, .options = options});
    cl_int status = next.core.clBuildProgram(program, num_devices, devices, own ? own : options,
                                             notify, user_data);
    free(own);
    return status;
}

static cl_int CL_API_CALL compile_program(cl_program program, cl_uint num_devices,
                                          const cl_device_id *devices, const char *options,
                                          cl_uint num_headers, const cl_program *headers,
                                          const char **names, program_callback notify,
                                          void *user_data)
{
    char *own = salted(&(struct request){REQUEST_COMPILE, .handle = program, .options = options,
                                         num_headers, headers, names});
    cl_int status = next.core.clCompileProgram(program, num_devices, devices, own ? own : options,
                                               num_headers, headers, names, notify, user_data);
    free(own);
    return status;
}

static cl_int CL_API_CALL get_build_info(cl_program program, cl_device_id device,
                                         cl_program_build_info name, QUERY_PARAMETERS)
{
    return added_options_hide(&next, SALT, program, device, name, QUERY);
}

void salt_attach(struct api *api)
{
    next = *api;
    REPLACE(api->core.clBuildProgram, build_program);
    REPLACE(api->core.clCompileProgram, compile_program);
    REPLACE(api->core.clGetProgramBuildInfo, get_build_info);
}
