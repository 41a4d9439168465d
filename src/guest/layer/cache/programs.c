#include "guest/layer/cache/programs.h"

#include "guest/layer/system.h"

#include <stdlib.h>
#include <string.h>

/* pyopencl ends each source with a constant that has a random name, to defeat caches that overlook
 * headers. Nothing uses that constant, so the key leaves it out. */
#define RANDOM_ENDING "\n\n__constant int pyopencl_defeat_cache_"
#define RANDOM_ENDING_END " = 0;"
enum { RANDOM_DIGITS = 32 };

static struct api next;
static struct table programs;

void (*programs_on_end)(struct program *program);

struct program *programs_find(cl_program handle)
{
    system_lock(LOCK_CACHE);
    struct program *program = table_find(&programs, (uintptr_t)handle);
    system_unlock(LOCK_CACHE);
    return program;
}

static struct program *add(struct program made)
{
    struct program *program = zeroed(sizeof *program);
    *program = made;
    program->holders = 1;
    system_lock(LOCK_CACHE);
    table_add(&programs, &program->node, (uintptr_t)made.handle);
    system_unlock(LOCK_CACHE);
    return program;
}

struct program *programs_add(cl_context context, cl_program handle)
{
    return add((struct program){.handle = handle, context, .doubt = "it was linked before"});
}

void programs_release(struct program *program, bool is_by_kernel)
{
    system_lock(LOCK_CACHE);
    program->kernels -= is_by_kernel;
    bool is_last = !--program->holders;
    if (is_last)
        table_take(&programs, program->node.key);
    system_unlock(LOCK_CACHE);
    if (!is_last)
        return;
    if (programs_on_end)
        programs_on_end(program);
    free(program->source), free(program->constants.data), free(program);
}

static size_t without_random_ending(const struct text *source)
{
    size_t size = strlen(RANDOM_ENDING) + RANDOM_DIGITS + strlen(RANDOM_ENDING_END);
    if (source->size < size)
        return source->size;
    const char *ending = source->data + source->size - size,
               *digits = ending + strlen(RANDOM_ENDING);
    bool has_it = text_starts(ending, RANDOM_ENDING) &&
                  strspn(digits, "0123456789abcdef") == RANDOM_DIGITS &&
                  strcmp(digits + RANDOM_DIGITS, RANDOM_ENDING_END) == 0;
    return source->size - (has_it ? size : 0);
}

static cl_program CL_API_CALL create_with_source(cl_context context, cl_uint count,
                                                 const char **strings, const size_t *lengths,
                                                 cl_int *errcode_ret)
{
    struct program program = {.handle = next.core.clCreateProgramWithSource(context, count, strings,
                                                                            lengths, errcode_ret),
                              context};
    struct text source = {0};
    struct hash hash = hash_begin();
    if (!program.handle || !text_add_source(&source, count, strings, lengths)) {
        free(source.data);
        return program.handle;
    }
    hash_field(&hash, source.data, without_random_ending(&source));
    /* Runtimes differ in how they treat a NUL within a string's given length. */
    for (cl_uint i = 0; lengths && i < count; i++) {
        for (size_t at = strnlen(strings[i], lengths[i]); at < lengths[i]; at++) {
            hash_number(&hash, i);
            hash_number(&hash, at);
            if (strings[i][at])
                program.doubt = "its source has a NUL";
        }
    }
    program.content = hash_end(hash);
    program.source = source.data;
    return add(program)->handle;
}

static cl_program add_il(cl_context context, const void *il, size_t length, cl_program handle)
{
    struct hash hash = hash_begin();
    if (!handle)
        return NULL;
    hash_field(&hash, il, length);
    return add((struct program){.handle = handle, context, hash_end(hash)})->handle;
}

static cl_program CL_API_CALL create_with_il(cl_context context, const void *il, size_t length,
                                             cl_int *errcode_ret)
{
    return add_il(context, il, length,
                  next.core.clCreateProgramWithIL(context, il, length, errcode_ret));
}

static cl_program CL_API_CALL create_with_il_khr(cl_context context, const void *il, size_t length,
                                                 cl_int *errcode_ret)
{
    return add_il(context, il, length,
                  next.named.clCreateProgramWithILKHR(context, il, length, errcode_ret));
}

static cl_int note_constant(cl_program handle, cl_uint id, size_t size, const void *value,
                            cl_int status)
{
    struct program *program = status ? NULL : programs_find(handle);
    if (!program)
        return status;
    system_lock(LOCK_CACHE);
    text_add(&program->constants, "%u %zu ", id, size);
    text_add_bytes(&program->constants, value, size);
    system_unlock(LOCK_CACHE);
    return status;
}

static cl_int CL_API_CALL set_constant(cl_program handle, cl_uint id, size_t size,
                                       const void *value)
{
    return note_constant(handle, id, size, value,
                         next.core.clSetProgramSpecializationConstant(handle, id, size, value));
}

static cl_int CL_API_CALL set_constant_by_name(cl_program handle, cl_uint id, size_t size,
                                               const void *value)
{
    return note_constant(handle, id, size, value,
                         next.named.clSetProgramSpecializationConstant(handle, id, size, value));
}

static cl_int CL_API_CALL retain_program(cl_program handle)
{
    cl_int status = next.core.clRetainProgram(handle);
    struct program *program = status ? NULL : programs_find(handle);
    if (program) {
        system_lock(LOCK_CACHE);
        program->holders++;
        system_unlock(LOCK_CACHE);
    }
    return status;
}

/* The program leaves the table first, since the runtime may at once reuse its handle for another
 * thread. */
static cl_int CL_API_CALL release_program(cl_program handle)
{
    struct program *program = programs_find(handle);
    system_lock(LOCK_CACHE);
    bool is_released = program && program->holders == program->kernels;
    system_unlock(LOCK_CACHE);
    if (is_released)
        return CL_INVALID_PROGRAM;
    if (program)
        programs_release(program, false);
    return next.core.clReleaseProgram(handle);
}

void programs_attach(struct api *api)
{
    next = *api;
    REPLACE(api->core.clCreateProgramWithSource, create_with_source);
    REPLACE(api->core.clCreateProgramWithIL, create_with_il);
    REPLACE(api->named.clCreateProgramWithILKHR, create_with_il_khr);
    REPLACE(api->core.clSetProgramSpecializationConstant, set_constant);
    REPLACE(api->named.clSetProgramSpecializationConstant, set_constant_by_name);
    REPLACE(api->core.clRetainProgram, retain_program);
    REPLACE(api->core.clReleaseProgram, release_program);
}
