#include "guest/layer/cache/hits.h"

#include "guest/layer/cache/answers.h"
#include "guest/layer/cache/parts.h"
#include "guest/layer/cache/requests.h"
#include "guest/layer/cache/stand_ins.h"
#include "guest/layer/system.h"

#include <stdlib.h>
#include <string.h>

#define BINARY "binary"
#define KERNEL_NAMES "kernels"

static bool makes_kernels(const struct request *request)
{
    return request->kind != REQUEST_COMPILE;
}

static struct text kernel_names(const struct api *api, const struct request *request,
                                cl_program handle)
{
    struct text names = {0};
    if (makes_kernels(request))
        ASK(&names, api->core.clGetProgramInfo, handle, CL_PROGRAM_KERNEL_NAMES);
    else
        text_add_bytes(&names, "", 0);
    return names;
}

/* Returns NULL if the runtime rejects the binary, or finds other kernels in it than the entry
 * lists. */
static cl_program from_binary(const struct api *api, const struct request *request,
                              cl_context context, cl_device_id device, const struct text *content)
{
    const struct part binary = parts_find(content, BINARY),
                      kept = parts_find(content, KERNEL_NAMES);
    if (!binary.size)
        return NULL;
    cl_program handle = api->core.clCreateProgramWithBinary(
        context, 1, &device, &binary.size, (const unsigned char **)&binary.bytes, NULL, NULL);
    if (!handle || !makes_kernels(request))
        return handle;
    bool ok = api->core.clBuildProgram(handle, 0, NULL, request->options, NULL, NULL) == CL_SUCCESS;
    struct text names = kernel_names(api, request, handle);
    ok = ok && names.size == kept.size && memcmp(names.data, kept.bytes, kept.size) == 0;
    free(names.data);
    if (!ok)
        api->core.clReleaseProgram(handle);
    return ok ? handle : NULL;
}

bool hits_describe(const struct api *api, const struct request *request, const struct key *key,
                   const struct text *binary, struct text *content)
{
    struct text names = kernel_names(api, request, request->handle);
    parts_add(content, BINARY, binary->data, binary->size);
    parts_add(content, KERNEL_NAMES, names.data, names.size);
    free(names.data);
    return answers_record(api, request->handle, key->device, makes_kernels(request), content);
}

cl_program hits_take(const struct api *api, struct request *request, const struct key *key,
                     const struct text *content, double start)
{
    struct program *program = programs_find(request->handle);
    cl_program handle = from_binary(api, request, program ? program->context : request->context,
                                    key->device, content);
    if (!handle)
        return NULL;
    if (!program)
        program = programs_add(request->context, request->handle = handle);
    stand_ins_set(program, handle, content, request);
    requests_note_program(request, false, key);
    requests_count_hit(parts_seconds(content) - (system_seconds() - start));
    return handle;
}
