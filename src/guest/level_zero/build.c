#include "guest/level_zero/build.h"

#include "guest/level_zero/spirv_finders.h"

#include <stdlib.h>
#include <string.h>

/* The Level Zero flags that have an OpenCL equivalent, without their prefix "-ze-" or "-cl-". Other
 * flags tune a GPU's compiler, and are dropped. */
static const struct {
    const char *flag, *option;
} FLAGS[] = {
    {"opt-disable", "-cl-opt-disable"},
    {"opt-level=0", "-cl-opt-disable"},
    {"opt-level=O0", "-cl-opt-disable"},
    {"denorms-are-zero", "-cl-denorms-are-zero"},
    {"fast-relaxed-math", "-cl-fast-relaxed-math"},
    {"finite-math-only", "-cl-finite-math-only"},
    {"fp32-correctly-rounded-divide-sqrt", "-cl-fp32-correctly-rounded-divide-sqrt"},
    {"mad-enable", "-cl-mad-enable"},
    {"no-signed-zeros", "-cl-no-signed-zeros"},
    {"unsafe-math-optimizations", "-cl-unsafe-math-optimizations"},
};

/* Returns the OpenCL options for those flags. The caller frees them. */
static char *translate(const char *flags)
{
    char *words = copied(flags, strlen(flags) + 1), *rest = words, *word = NULL;
    /* No option is twice as long as its flag. */
    char *options = zeroed(strlen(flags) + 1, 2), *end = options;
    while ((word = strsep(&rest, " \t\n"))) {
        const char *option = strcmp(word, "-g") == 0 ? word : NULL;
        if (strncmp(word, "-ze-", 4) == 0 || strncmp(word, "-cl-", 4) == 0)
            for (size_t i = 0; i < COUNT(FLAGS); i++)
                if (strcmp(word + 4, FLAGS[i].flag) == 0)
                    option = FLAGS[i].option;
        if (option)
            end = stpcpy(stpcpy(end, end == options ? "" : " "), option);
    }
    free(words);
    return options;
}

/* Adds the outcome of an OpenCL call to the log, and returns the program. If the call has failed,
 * it releases the program and returns NULL. */
static cl_program finish(cl_program program, const char *call, cl_int status,
                         ze_module_build_log_handle_t log)
{
    size_t size = 0;
    if (program &&
        !cl.GetProgramBuildInfo(program, cl.device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size)) {
        char *text = zeroed(size + 1, 1);
        cl.GetProgramBuildInfo(program, cl.device, CL_PROGRAM_BUILD_LOG, size, text, NULL);
        log_add(log, "%s", text);
        free(text);
    }
    if (!status)
        return program;
    log_add(log, "error: the OpenCL runtime's %s returned %d", call, status);
    if (program)
        cl.ReleaseProgram(program);
    return NULL;
}

static cl_program compile(const struct source *source, bool is_whole,
                          ze_module_build_log_handle_t log)
{
    cl_int status = CL_SUCCESS;
    size_t size = source->size;
    uint32_t *extended =
        !cl.find_variable && source->spirv.has_state ? finders_add(source, &size) : NULL;
    cl_program program =
        cl.CreateProgramWithIL(cl.context, extended ? extended : source->words, size, &status);
    free(extended);
    if (status)
        return finish(NULL, "clCreateProgramWithIL", status, log);
    for (size_t i = 0; i < source->value_count; i++) {
        const struct constant_value *constant = &source->values[i];
        if ((status = cl.SetProgramSpecializationConstant(program, constant->id, constant->size,
                                                          &constant->value)))
            return finish(program, "clSetProgramSpecializationConstant", status, log);
    }
    char *options = translate(source->flags);
    status = is_whole
                 ? cl.BuildProgram(program, 1, &cl.device, options, NULL, NULL)
                 : cl.CompileProgram(program, 1, &cl.device, options, 0, NULL, NULL, NULL, NULL);
    free(options);
    return finish(program, is_whole ? "clBuildProgram" : "clCompileProgram", status, log);
}

cl_program build_program(const struct source *sources, size_t count,
                         ze_module_build_log_handle_t log)
{
    if (count == 1)
        return compile(sources, true, log);
    cl_program *parts = zeroed(count, sizeof(cl_program)), whole = NULL;
    size_t done = 0;
    while (done < count && (parts[done] = compile(&sources[done], false, log)))
        done++;
    if (done == count) {
        cl_int status = CL_SUCCESS;
        whole = cl.LinkProgram(cl.context, 1, &cl.device, "", (cl_uint)count, parts, NULL, NULL,
                               &status);
        whole = finish(whole, "clLinkProgram", status, log);
    }
    while (done--)
        cl.ReleaseProgram(parts[done]);
    free(parts);
    return whole;
}
