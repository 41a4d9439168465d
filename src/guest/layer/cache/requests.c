#include "guest/layer/cache/requests.h"

#include "guest/layer/cache/stand_ins.h"
#include "guest/layer/record.h"
#include "guest/layer/system.h"

#include <stdlib.h>

static struct api next;
static cl_int (*server)(struct request *request);

static cl_int build_or_compile(const struct request *request)
{
    if (request->kind == REQUEST_BUILD)
        return next.core.clBuildProgram(request->handle, request->num_devices, request->devices,
                                        request->options, request->notify, request->user_data);
    return next.core.clCompileProgram(request->handle, request->num_devices, request->devices,
                                      request->options, request->num_inputs, request->inputs,
                                      request->names, request->notify, request->user_data);
}

/* Has the runtime do the build or compile that a hit skipped, since the next call can depend on
 * it. */
static void catch_up(struct program *program)
{
    const struct request request = {program->stand_in->kind, .handle = program->handle,
                                    .options = program->stand_in->options};
    bool is_built = build_or_compile(&request) == CL_SUCCESS;
    system_lock(LOCK_CACHE);
    program->was_built |= is_built;
    system_unlock(LOCK_CACHE);
    stand_ins_drop(program);
}

/* First has the runtime do any compile that a hit skipped. A program that was linked from binaries
 * would have no information on its kernels' arguments. */
static cl_int link_parts(struct request *request)
{
    cl_int status = CL_SUCCESS;
    cl_program *inputs = request->inputs ? zeroed(request->num_inputs * sizeof(cl_program)) : NULL;
    /* Several threads may link the same input at once. */
    system_lock(LOCK_CACHE_ONCE);
    for (cl_uint i = 0; inputs && i < request->num_inputs; i++) {
        struct program *input = programs_find(request->inputs[i]);
        if (input && input->stand_in && input->stand_in->kind == REQUEST_COMPILE)
            catch_up(input);
        inputs[i] = stand_ins_built(request->inputs[i]);
    }
    system_unlock(LOCK_CACHE_ONCE);
    request->handle = next.core.clLinkProgram(
        request->context, request->num_devices, request->devices, request->options,
        request->num_inputs, inputs, request->notify, request->user_data, &status);
    free(inputs);
    return status;
}

cl_int requests_pass_on(struct request *request)
{
    return request->kind == REQUEST_LINK ? link_parts(request) : build_or_compile(request);
}

void requests_note_program(const struct request *request, bool has_built, const struct key *key)
{
    struct program *program = programs_find(request->handle);
    if (!program)
        return;
    system_lock(LOCK_CACHE);
    program->was_built |= has_built;
    program->is_compiled = key && request->kind == REQUEST_COMPILE;
    if (key)
        program->compiled_key = key->digest;
    system_unlock(LOCK_CACHE);
}

static void add_to_record(enum cache_outcome outcome, const char *reason, uint64_t amount)
{
    struct text identity = {0};
    text_add(&identity, "cache %d %s", outcome, reason);
    const struct record_entry head = {
        .key = table_key(identity.data, identity.size), .type = ENTRY_CACHE, .kind = outcome};
    __atomic_add_fetch(&record_find(head, reason, "", "", &(bool){false})->count, amount,
                       __ATOMIC_RELAXED);
    free(identity.data);
}

void requests_count(enum cache_outcome outcome, const char *reason)
{
    add_to_record(outcome, reason, 1);
}

void requests_count_hit(double seconds_saved)
{
    requests_count(CACHE_HIT, "");
    if (seconds_saved > 0)
        add_to_record(CACHE_MICROSECONDS, "", (uint64_t)(seconds_saved * 1e6));
}

static cl_int serve_known(struct request *request)
{
    struct program *program = programs_find(request->handle);
    system_lock(LOCK_CACHE);
    struct stand_in *stand_in = program ? program->stand_in : NULL;
    bool has_kernels = stand_in && program->kernels,
         is_linked = stand_in && stand_in->handle == request->handle;
    if (is_linked && !has_kernels)
        stand_in->was_rebuilt = true;
    system_unlock(LOCK_CACHE);
    /* A program from a binary needs no cache. */
    if (!program || is_linked)
        return requests_pass_on(request);
    if (has_kernels)
        return request->user_data && !request->notify ? CL_INVALID_VALUE : CL_INVALID_OPERATION;
    if (stand_in)
        catch_up(program);
    return server(request);
}

static cl_int CL_API_CALL build_program(cl_program program, cl_uint num_devices,
                                        const cl_device_id *devices, const char *options,
                                        program_callback notify, void *user_data)
{
    return serve_known(&(struct request){REQUEST_BUILD, NULL, program, num_devices, devices,
                                         options, .notify = notify, user_data});
}

static cl_int CL_API_CALL compile_program(cl_program program, cl_uint num_devices,
                                          const cl_device_id *devices, const char *options,
                                          cl_uint num_headers, const cl_program *headers,
                                          const char **names, program_callback notify,
                                          void *user_data)
{
    return serve_known(&(struct request){REQUEST_COMPILE, NULL, program, num_devices, devices,
                                         options, num_headers, headers, names, notify, user_data});
}

static cl_program CL_API_CALL link_program(cl_context context, cl_uint num_devices,
                                           const cl_device_id *devices, const char *options,
                                           cl_uint num_inputs, const cl_program *inputs,
                                           program_callback notify, void *user_data,
                                           cl_int *errcode_ret)
{
    struct request request = {REQUEST_LINK, context, NULL, num_devices, devices,  options,
                              num_inputs,   inputs,  NULL, notify,      user_data};
    cl_int status = server(&request);
    if (errcode_ret)
        *errcode_ret = status;
    return request.handle;
}

void requests_attach(struct api *api, cl_int (*serve)(struct request *request))
{
    next = *api;
    server = serve;
    stand_ins_attach(api);
    REPLACE(api->core.clBuildProgram, build_program);
    REPLACE(api->core.clCompileProgram, compile_program);
    REPLACE(api->core.clLinkProgram, link_program);
}
