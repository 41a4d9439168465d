#include "guest/layer/cache/folder.h"
#include "guest/layer/cache/hits.h"
#include "guest/layer/cache/parts.h"
#include "guest/layer/cache/requests.h"
#include "guest/layer/cache/stages.h"
#include "guest/layer/system.h"

#include <stdlib.h>
#include <string.h>

static struct api next;

static const char *options_of(const struct request *request)
{
    return request->options ? request->options : "";
}

static bool store(const struct request *request, const struct key *key, double seconds)
{
    struct text content = {0};
    size_t size = 0;
    next.core.clGetProgramInfo(request->handle, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
    const struct text binary = {zeroed(size), .size = size};
    parts_add_seconds(&content, seconds);
    bool ok = size &&
              next.core.clGetProgramInfo(request->handle, CL_PROGRAM_BINARIES, sizeof binary.data,
                                         (void *)&binary.data, NULL) == CL_SUCCESS &&
              hits_describe(&next, request, key, &binary, &content) &&
              folder_store(&key->digest, &content);
    free(binary.data), free(content.data);
    return ok;
}

/* Returns the stand-in, or NULL on a miss. */
static cl_program load(struct request *request, const struct key *key)
{
    struct text content = {0};
    double start = system_seconds();
    cl_program handle = folder_load(&key->digest, &content)
                            ? hits_take(&next, request, key, &content, start)
                            : NULL;
    free(content.data);
    return handle;
}

/* A request that the runtime is working on. */
struct miss {
    struct request request;
    struct key key;
    bool is_kept;
    double start;
};

static void conclude(const struct miss *miss, bool is_built)
{
    const struct request *request = &miss->request;
    double seconds = system_seconds() - miss->start;
    const char *doubt = miss->key.doubt                         ? miss->key.doubt
                        : !is_built                             ? FAILED_BUILD
                        : !keys_still_hold(request, &miss->key) ? CHANGED_HEADER
                                                                : NULL;
    requests_note_program(request, is_built, doubt ? NULL : &miss->key);
    if (doubt || !miss->is_kept) {
        requests_count(CACHE_BYPASS,
                       doubt ? doubt : "it is a compile, and only the linked program is kept");
        return;
    }
    requests_count(CACHE_MISS, "");
    if (!store(request, &miss->key, seconds))
        requests_count(CACHE_NOT_STORED, "");
}

/* A runtime may call back after clBuildProgram has returned, when the caller's strings are gone. So
 * this has a copy of the options. */
struct later {
    struct miss miss;
    bool is_hit;
    char options[];
};

static void CL_CALLBACK build_has_ended(cl_program handle, void *context)
{
    struct later *later = context;
    const struct request request = later->miss.request;
    cl_build_status status = CL_BUILD_ERROR;
    next.core.clGetProgramBuildInfo(handle, later->miss.key.device, CL_PROGRAM_BUILD_STATUS,
                                    sizeof status, &status, NULL);
    if (!later->is_hit)
        conclude(&later->miss, status == CL_BUILD_SUCCESS);
    free(later);
    request.notify(request.handle, request.user_data);
}

/* On a hit, this builds the stand-in once more, so that the runtime itself chooses the time and the
 * thread of the callback. If the runtime refuses the call and does not call back, `later` leaks. */
static cl_int build_with_callback(const struct miss *miss, cl_program handle)
{
    const char *options = options_of(&miss->request);
    struct later *later = zeroed(sizeof *later + strlen(options) + 1);
    memcpy(later->options, options, strlen(options) + 1);
    later->miss = *miss;
    later->is_hit = handle != miss->request.handle;
    later->miss.request.options = miss->request.options ? later->options : NULL;
    later->miss.request.num_devices = 0;
    later->miss.request.devices = NULL;
    return next.core.clBuildProgram(handle, miss->request.num_devices, miss->request.devices,
                                    miss->request.options, build_has_ended, later);
}

static cl_int build_for_real(struct request *request, struct miss miss)
{
    if (request->notify && !miss.key.doubt)
        return build_with_callback(&miss, request->handle);
    /* Count this request first, since its callback may release the program. It has no key, so
     * nothing is stored. */
    if (request->notify)
        conclude(&miss, true);
    cl_int status = requests_pass_on(request);
    miss.request.handle = request->handle;
    if (!request->notify && status != CL_INVALID_OPERATION)
        conclude(&miss, !status);
    return status;
}

/* A link that misses makes the runtime do the compiles that hits had skipped. So a compile is
 * stored only if it has a source and reads no header, which could have changed by then. */
static bool is_kept(const struct request *request, const struct program *program,
                    const struct key *key)
{
    return request->kind != REQUEST_COMPILE ||
           (program->source && !key->reads_files && !request->num_inputs);
}

static struct key key_of(const struct request *request, const struct program *program)
{
    struct key key = keys_make(request);
    if (key.doubt)
        return key;
    /* The result of a second build can depend on the first. */
    if (program && program->was_built)
        key.doubt = "it was built before";
    else if (request->notify && request->kind != REQUEST_BUILD)
        key.doubt = "it compiles or links with a callback";
    else if (strstr(options_of(request), "-create-library"))
        key.doubt = "it makes a library";
    return key;
}

static cl_int serve(struct request *request)
{
    struct program *program = programs_find(request->handle);
    struct miss miss = {*request, .key = key_of(request, program)};
    miss.is_kept = !miss.key.doubt && is_kept(request, program, &miss.key);
    cl_program loaded = miss.is_kept ? load(request, &miss.key) : NULL;
    miss.start = system_seconds();
    return !loaded           ? build_for_real(request, miss)
           : request->notify ? build_with_callback(&miss, loaded)
                             : CL_SUCCESS;
}

void kept_binaries_attach(struct api *api)
{
    next = *api;
    requests_attach(api, serve);
}
