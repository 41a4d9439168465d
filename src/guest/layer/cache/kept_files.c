/* The cache's stage for a runtime that compiles most of its code at launches, and would compile it
 * all again for a binary. So we store the files of the runtime's own cache. With those in place,
 * the runtime finds a program by its content and compiles nothing.
 *
 * To find a source in its cache, the runtime must still preprocess it. A stand-in avoids that,
 * since the runtime also accepts its cached file of code as a binary. It then looks for the other
 * files in a folder of another name, the alias, which we link to the source's folder. */
#include "guest/layer/cache/hits.h"
#include "guest/layer/cache/own_files.h"
#include "guest/layer/cache/parts.h"
#include "guest/layer/cache/requests.h"
#include "guest/layer/cache/stages.h"
#include "guest/layer/cache/system_files.h"
#include "guest/layer/settings.h"
#include "guest/layer/system.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static struct api next;
static bool has_folder;

/* A new folder is known to belong to a build only if no other call could have made one meanwhile.
 * This counts all such calls, in forked processes too. */
static struct {
    _Atomic uint64_t started, ended;
} * work;

static void start_work(void)
{
    if (work)
        work->started++;
}

static cl_int end_work(cl_int status)
{
    if (work)
        work->ended++;
    return status;
}

static cl_int CL_API_CALL build_program(cl_program program, cl_uint num_devices,
                                        const cl_device_id *devices, const char *options,
                                        program_callback notify, void *user_data)
{
    start_work();
    return end_work(
        next.core.clBuildProgram(program, num_devices, devices, options, notify, user_data));
}

static cl_int CL_API_CALL compile_program(cl_program program, cl_uint num_devices,
                                          const cl_device_id *devices, const char *options,
                                          cl_uint num_headers, const cl_program *headers,
                                          const char **names, program_callback notify,
                                          void *user_data)
{
    start_work();
    return end_work(next.core.clCompileProgram(program, num_devices, devices, options, num_headers,
                                               headers, names, notify, user_data));
}

static cl_program CL_API_CALL link_program(cl_context context, cl_uint num_devices,
                                           const cl_device_id *devices, const char *options,
                                           cl_uint num_inputs, const cl_program *inputs,
                                           program_callback notify, void *user_data,
                                           cl_int *errcode_ret)
{
    start_work();
    cl_program program = next.core.clLinkProgram(context, num_devices, devices, options, num_inputs,
                                                 inputs, notify, user_data, errcode_ret);
    end_work(CL_SUCCESS);
    return program;
}

static cl_program CL_API_CALL create_with_binary(cl_context context, cl_uint num_devices,
                                                 const cl_device_id *devices, const size_t *lengths,
                                                 const unsigned char **binaries,
                                                 cl_int *binary_status, cl_int *errcode_ret)
{
    start_work();
    cl_program program = next.core.clCreateProgramWithBinary(context, num_devices, devices, lengths,
                                                             binaries, binary_status, errcode_ret);
    end_work(CL_SUCCESS);
    return program;
}

static bool is_one(const struct text *folders)
{
    return folders->size && strlen(folders->data) + 1 == folders->size;
}

/* Builds the code once as a binary, to see which folder the runtime makes for it. A program with
 * global variables gets no alias: the runtime has already rewritten those in the code, and must not
 * do so twice. */
static char *find_alias(const struct request *request, const struct key *key,
                        const struct text *code)
{
    const struct program *program = programs_find(request->handle);
    size_t variables = 0;
    next.core.clGetProgramBuildInfo(request->handle, key->device,
                                    CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE, sizeof variables,
                                    &variables, NULL);
    cl_program copy =
        variables
            ? NULL
            : next.core.clCreateProgramWithBinary(program->context, 1, &key->device, &code->size,
                                                  (const unsigned char **)&code->data, NULL, NULL);
    if (!copy)
        return NULL;
    cl_int status = next.core.clBuildProgram(copy, 0, NULL, request->options, NULL, NULL);
    next.core.clReleaseProgram(copy);
    struct text folders = own_files_take_new();
    if (!status && is_one(&folders))
        return folders.data;
    free(folders.data);
    return NULL;
}

/* `alone` is the value that `work->started` has if no other call overlapped this build. */
static void add_stand_in(const struct request *request, const struct key *key, const char *folder,
                         uint64_t alone, struct text *others)
{
    struct text code = {0}, parts = {0};
    start_work();
    char *alias = work->started == alone + 1 && own_files_read_code(folder, &code)
                      ? find_alias(request, key, &code)
                      : NULL;
    end_work(CL_SUCCESS);
    if (alias && work->started == alone + 1 && own_files_add_alias(alias, folder, &parts) &&
        hits_describe(&next, request, key, &code, &parts))
        text_add_bytes(others, parts.data, parts.size);
    free(alias), free(code.data), free(parts.data);
}

static bool may_have_stand_in(const struct request *request)
{
    const struct program *program = programs_find(request->handle);
    return request->kind == REQUEST_BUILD && program->source && !program->was_built &&
           !(request->options && strstr(request->options, "-create-library"));
}

/* A new folder shows that the runtime has compiled, which counts as a miss. Threads that build at
 * once can take each other's folders. Such builds get no stand-in, so the mix-up costs only a later
 * miss. */
static cl_int build_for_real(struct request *request, const struct key *key, double usual_seconds)
{
    struct text others = {0};
    uint64_t ended = work->ended;
    bool is_quick = may_have_stand_in(request);
    free(own_files_take_new().data);
    double start = system_seconds();
    cl_int status = requests_pass_on(request);
    double seconds = system_seconds() - start;
    struct text made = own_files_take_new();
    const char *doubt = status                          ? FAILED_BUILD
                        : keys_still_hold(request, key) ? NULL
                                                        : CHANGED_HEADER;
    requests_note_program(request, !status, doubt ? NULL : key);
    if (doubt && status != CL_INVALID_OPERATION)
        requests_count(CACHE_BYPASS, doubt);
    if (!doubt && !made.size)
        requests_count_hit(usual_seconds - seconds);
    if (!doubt && made.size) {
        requests_count(CACHE_MISS, "");
        parts_add_seconds(&others, seconds);
        if (is_quick && is_one(&made))
            add_stand_in(request, key, made.data, ended + 1, &others);
        if (!own_files_keep(&key->digest, &made, &others))
            requests_count(CACHE_NOT_STORED, "");
    }
    free(made.data), free(others.data);
    return status;
}

static void CL_CALLBACK note_callback(cl_program program, void *was_called)
{
    (void)program;
    *(bool *)was_called = true;
}

/* Such a runtime calls the callback before the build returns. We put that off until the end, since
 * the callback may release the program. */
static cl_int serve(struct request *request)
{
    const struct key key = keys_make(request);
    if (key.doubt || !has_folder) {
        requests_note_program(request, true, NULL);
        requests_count(CACHE_BYPASS, key.doubt ? key.doubt : "the runtime's own cache is off");
        return requests_pass_on(request);
    }
    struct request own = *request;
    struct text others = {0};
    double start = system_seconds();
    start_work();
    own_files_restore(&key.digest, &others);
    cl_int status = end_work(CL_SUCCESS);
    bool calls_back = may_have_stand_in(request) && hits_take(&next, &own, &key, &others, start);
    if (request->notify) {
        own.notify = note_callback;
        own.user_data = &calls_back;
    }
    if (!calls_back)
        status = build_for_real(&own, &key, parts_seconds(&others));
    free(others.data);
    request->handle = own.handle;
    if (calls_back && request->notify)
        request->notify(request->handle, request->user_data);
    return status;
}

/* Stores new files after each wait, since a process may end without running its exit handlers, as
 * Python's workers do. */
static cl_int after_wait(cl_int status)
{
    own_files_look();
    return status;
}

/* The runtime reads the variable that names its cache folder when it first lists its devices. The
 * variable has our value only during that call, so the program and its children never see it. */
static void start_runtime(cl_platform_id platform)
{
    static bool has_started;
    const char *variable = settings.cache.own.variable;
    system_lock(LOCK_CACHE_ONCE);
    const char *folder = has_started || !work ? NULL : own_files_open();
    if (folder) {
        const char *value = getenv(variable);
        char *usual = value ? text_copy(value, strlen(value)) : NULL;
        system_set_variable(variable, folder);
        next.core.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, NULL, &(cl_uint){0});
        system_set_variable(variable, usual);
        has_folder = true;
        free(usual);
    }
    has_started = true;
    system_unlock(LOCK_CACHE_ONCE);
}

static cl_int CL_API_CALL get_device_ids(cl_platform_id platform, cl_device_type type,
                                         cl_uint num_entries, cl_device_id *devices,
                                         cl_uint *num_devices)
{
    start_runtime(platform);
    return next.core.clGetDeviceIDs(platform, type, num_entries, devices, num_devices);
}

static cl_context CL_API_CALL create_context_from_type(const cl_context_properties *properties,
                                                       cl_device_type type, context_callback notify,
                                                       void *user_data, cl_int *errcode_ret)
{
    cl_platform_id platform = NULL;
    for (const cl_context_properties *at = properties; at && *at; at += 2)
        if (*at == CL_CONTEXT_PLATFORM)
            platform = (cl_platform_id)at[1]; /* NOLINT(performance-no-int-to-ptr) */
    start_runtime(platform);
    return next.core.clCreateContextFromType(properties, type, notify, user_data, errcode_ret);
}

static cl_int CL_API_CALL finish(cl_command_queue queue)
{
    return after_wait(next.core.clFinish(queue));
}

static cl_int CL_API_CALL wait_for_events(cl_uint num_events, const cl_event *events)
{
    return after_wait(next.core.clWaitForEvents(num_events, events));
}

static cl_int CL_API_CALL read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                                      size_t offset, size_t size, void *data, EVENT_PARAMETERS)
{
    cl_int status =
        next.core.clEnqueueReadBuffer(queue, buffer, blocking, offset, size, data, EVENTS);
    return blocking ? after_wait(status) : status;
}

void kept_files_attach(struct api *api)
{
    next = *api;
    work = system_share_with_forks(sizeof *work);
    REPLACE(api->core.clBuildProgram, build_program);
    REPLACE(api->core.clCompileProgram, compile_program);
    REPLACE(api->core.clLinkProgram, link_program);
    REPLACE(api->core.clCreateProgramWithBinary, create_with_binary);
    requests_attach(api, serve);
    REPLACE(api->core.clGetDeviceIDs, get_device_ids);
    REPLACE(api->core.clCreateContextFromType, create_context_from_type);
    REPLACE(api->core.clFinish, finish);
    REPLACE(api->core.clWaitForEvents, wait_for_events);
    REPLACE(api->core.clEnqueueReadBuffer, read_buffer);
}
