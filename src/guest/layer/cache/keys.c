#include "guest/layer/cache/keys.h"

#include "guest/layer/cache/includes.h"
#include "guest/layer/cache/system_files.h"
#include "guest/layer/settings.h"
#include "guest/layer/system.h"

#include <stdlib.h>
#include <string.h>

/* Raise it when an entry's content changes its form or its meaning. */
enum { FORMAT = 1 };
/* How much of each of the runtime's files is hashed: enough for a file of settings, or for a
 * library's build id. */
enum { FILE_START = 1 << 16 };

/* This leaves out the number of cores and the size of memory, which differ between machines of one
 * kind. */
static const cl_device_info DEVICE_FACTS[] = {
    CL_DEVICE_NAME,
    CL_DEVICE_VENDOR,
    CL_DEVICE_VERSION,
    CL_DRIVER_VERSION,
    CL_DEVICE_OPENCL_C_VERSION,
    CL_DEVICE_EXTENSIONS,
    CL_DEVICE_TYPE,
    CL_DEVICE_ADDRESS_BITS,
    CL_DEVICE_MAX_WORK_GROUP_SIZE,
    CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT,
};

static struct api next;
static struct hash process; /* the start of every key in this process */
static const char *process_doubt;

/* A pattern is a variable's name, or a prefix followed by `*`. */
static bool is_among(const char *variable, const struct lines *patterns)
{
    for (size_t i = 0; i < patterns->count; i++) {
        const char *pattern = patterns->items[i];
        size_t length = strcspn(pattern, "*");
        if (strncmp(variable, pattern, length) == 0 && (pattern[length] || variable[length] == '='))
            return true;
    }
    return false;
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Hashes the variables that affect a build. Returns why there can be no key, or NULL. */
static const char *add_variables(struct hash *hash)
{
    const struct lines own = {&settings.cache.own.variable, settings.cache.own.variable ? 1 : 0};
    const char *doubt = NULL;
    struct text all = {0}, kept = {0};
    system_add_variables(&all);
    for (size_t at = 0; at < all.size; at += strlen(all.data + at) + 1) {
        const char *variable = all.data + at;
        if (is_among(variable, &settings.cache.bypassed_by))
            doubt = "a variable makes the runtime read or write other files";
        if (is_among(variable, &settings.cache.keyed_by) && !is_among(variable, &own))
            text_add_bytes(&kept, &variable, sizeof variable);
    }
    size_t count = kept.size / sizeof(char *);
    if (count)
        qsort(kept.data, count, sizeof(char *), by_text);
    hash_number(hash, count);
    for (size_t i = 0; i < count; i++)
        hash_text(hash, ((const char **)kept.data)[i]);
    free(all.data), free(kept.data);
    return doubt;
}

void keys_start(const struct api *below)
{
    struct text text = {0};
    uint64_t size = 0;
    next = *below;
    process = hash_begin();
    hash_number(&process, FORMAT);
    hash_text(&process, settings.cache.runtime);
    hash_text(&process, settings.profile);
    system_describe_cpu(&text);
    hash_text(&process, text.data);
    for (size_t i = 0; i < settings.cache.files.count; i++) {
        text.size = 0;
        system_read_file(settings.cache.files.items[i], FILE_START, &text, &size);
        hash_number(&process, size);
        hash_field(&process, text.data, text.size);
    }
    process_doubt = add_variables(&process);
    free(text.data);
}

/* Returns the context's device if it has only one and the request is for it; otherwise NULL. */
static cl_device_id only_device(cl_context context, const struct request *request)
{
    struct text devices;
    ASK(&devices, next.core.clGetContextInfo, context, CL_CONTEXT_DEVICES);
    cl_device_id device = devices.size == sizeof device ? *(cl_device_id *)devices.data : NULL;
    free(devices.data);
    bool is_for_it = request->devices ? request->num_devices == 1 && *request->devices == device
                                      : !request->num_devices;
    return is_for_it ? device : NULL;
}

static void add_device(struct hash *hash, cl_device_id device)
{
    for (size_t i = 0; i < COUNT(DEVICE_FACTS); i++) {
        struct text fact;
        ASK(&fact, next.core.clGetDeviceInfo, device, DEVICE_FACTS[i]);
        hash_field(hash, fact.data, fact.size);
        free(fact.data);
    }
}

static void add_program(struct includes *includes, const struct program *program, const char *name)
{
    hash_text(includes->hash, name);
    hash_number(includes->hash, program->source != NULL);
    hash_bytes(includes->hash, &program->content, sizeof program->content);
    system_lock(LOCK_CACHE);
    hash_field(includes->hash, program->constants.data, program->constants.size);
    system_unlock(LOCK_CACHE);
    if (program->doubt)
        includes->doubt = program->doubt;
    if (program->source)
        includes_add_source(includes, program->source, name);
}

static void add_input(struct includes *includes, const struct request *request, cl_uint index)
{
    const struct program *input = programs_find(request->inputs[index]);
    if (request->kind == REQUEST_COMPILE) {
        if (input && input->source && request->names && request->names[index])
            add_program(includes, input, request->names[index]);
        else
            includes->doubt = "a header is not from a source";
        return;
    }
    system_lock(LOCK_CACHE);
    if (input && input->is_compiled && input->context == request->context) {
        hash_bytes(includes->hash, &input->compiled_key, sizeof input->compiled_key);
        hash_field(includes->hash, input->constants.data, input->constants.size);
    } else {
        includes->doubt = "it links a program that is not cacheable";
    }
    system_unlock(LOCK_CACHE);
}

struct key keys_make(const struct request *request)
{
    const char *options = request->options ? request->options : "";
    bool is_link = request->kind == REQUEST_LINK;
    const struct program *program = is_link ? NULL : programs_find(request->handle);
    if ((!is_link && !program) || (request->user_data && !request->notify) ||
        !request->num_inputs != !request->inputs || (request->names && !request->inputs) ||
        (is_link && !request->inputs))
        return (struct key){.doubt = "the call is not valid"};
    cl_device_id device = only_device(is_link ? request->context : program->context, request);
    if (!device)
        return (struct key){.doubt =
                                "its context has several devices, or not the one that it names"};
    struct hash hash = process;
    /* Hash the variables again, since a runtime reads some of them at each build. */
    const char *doubt = add_variables(&hash);
    struct includes includes = {&hash, .doubt = doubt ? doubt : process_doubt};
    add_device(&hash, device);
    hash_number(&hash, request->kind);
    hash_text(&hash, request->options);
    /* Debug information includes the current folder. */
    char *folder =
        text_starts(options, "-g") || strstr(options, " -g") ? system_real_path(".") : NULL;
    hash_text(&hash, folder);
    free(folder);
    includes_add_options(&includes, options);
    if (program)
        add_program(&includes, program, NULL);
    for (cl_uint i = 0; i < request->num_inputs; i++)
        add_input(&includes, request, i);
    includes_finish(&includes);
    return (struct key){includes.doubt, hash_end(hash), device, includes.files > 0};
}

bool keys_still_hold(const struct request *request, const struct key *key)
{
    const struct key now = keys_make(request);
    return !now.doubt && memcmp(&now.digest, &key->digest, sizeof now.digest) == 0;
}
