#include "guest/layer/compiler/trials.h"

#include "guest/layer/compiler/language.h"
#include "guest/layer/compiler/options.h"
#include "guest/layer/prelude.h"
#include "guest/layer/system.h"

#include <stdlib.h>
#include <string.h>

struct trial {
    const struct api *api;
    const struct build *build;
    char *refusal;
};

/* The trials that have compiled without error. A trial can cost as much as the build, and test
 * suites build the same source again and again. */
static struct table passed; /* under LOCK_OBJECTS */

static bool has_passed(uintptr_t key)
{
    system_lock(LOCK_OBJECTS);
    bool is_known = table_find(&passed, key);
    system_unlock(LOCK_OBJECTS);
    return is_known;
}

static void note_pass(uintptr_t key)
{
    system_lock(LOCK_OBJECTS);
    table_add(&passed, zeroed(sizeof(struct node)), key);
    system_unlock(LOCK_OBJECTS);
}

/* Returns the log if the source does not compile, else NULL. */
static char *compile(const struct trial *trial, const char *source, unsigned language)
{
    const struct build *build = trial->build;
    const cl_icd_dispatch *cl = &trial->api->core;
    struct text options = {0}, log = {0};
    const uintptr_t inputs[] = {table_key(source, strlen(source)),
                                table_key(build->options.data, strlen(build->options.data)),
                                build->scan.digest, language, build->language},
                    key = table_key(inputs, sizeof inputs);
    if (has_passed(key))
        return NULL;
    cl_program copy = cl->clCreateProgramWithSource(objects_handle(build->object->parent), 1,
                                                    &source, NULL, &(cl_int){0});
    if (!copy)
        return NULL;
    text_add(&options, "%s -w -cl-opt-disable -cl-std=CL%u.%u -D" SHOWN_LANGUAGE "=%u",
             build->options.data, language / 100, language / 10 % 10, build->language);
    if (cl->clCompileProgram(copy, 1, &build->device, options.data, build->num_headers,
                             build->headers, build->header_names, NULL, NULL) != CL_SUCCESS)
        ASK(&log, cl->clGetProgramBuildInfo, copy, build->device, CL_PROGRAM_BUILD_LOG);
    else if (!build->scan.is_partial)
        note_pass(key);
    cl->clReleaseProgram(copy);
    free(options.data);
    return log.data;
}

/* Records that the source uses `what`, as a warning or as a refusal. `place` points into `log`, at
 * the line of the compiler's error. */
static void conclude(struct trial *trial, enum support support, const char *what, int length,
                     const char *log, const char *place)
{
    const struct subject call = CALL(clBuildProgram);
    struct text refusal = {0};
    if (support == SUPPORT_UNREPORTED) {
        gpu_warn(KIND_LANGUAGE, call, "the source uses %.*s, which the device does not report",
                 length, what);
        return;
    }
    const char *reason = support == SUPPORT_NONE
                             ? "which that GPU lacks"
                             : "and code for one vendor's GPUs cannot run on a CPU. The profile "
                               "`gpu` names no vendor";
    gpu_refuse(0, KIND_LANGUAGE, call, "the source uses %.*s, %s", length, what, reason);
    while (place > log && place[-1] != '\n')
        place--;
    text_add(&refusal, "%.*s\nocl-setup: the source uses %.*s, %s\n", (int)strcspn(place, "\n"),
             place, length, what, reason);
    for (char *mark; (mark = strstr(refusal.data, HIDDEN));)
        memmove(mark, mark + strlen(HIDDEN), strlen(mark + strlen(HIDDEN)) + 1);
    trial->refusal = refusal.data;
}

/* Returns the start of a hidden name that the log reports as undeclared, or NULL. */
static const char *find_unknown_name(const char *log)
{
    static const char *const ERRORS[] = {"undeclared identifier '", "unknown type name '",
                                         "declaration of function '", "undeclared function '"};
    for (size_t i = 0; i < COUNT(ERRORS); i++) {
        for (const char *at = log; (at = strstr(at, ERRORS[i]));) {
            at += strlen(ERRORS[i]);
            const char *mark = strstr(at, HIDDEN);
            if (mark && mark < at + strcspn(at, "'"))
                return at;
        }
    }
    return NULL;
}

/* No macro can undo a pragma that enables cl_khr_fp16. So this spells the name with a capital, and
 * the compiler ignores the pragma. */
static void respell_half_pragmas(char *source)
{
    for (char *at = source; (at = strstr(at, "EXTENSION"));) {
        at += strlen("EXTENSION");
        at += strspn(at, " \t");
        if (text_starts(at, "cl_khr_fp16"))
            *at = 'C';
    }
}

static void try_without_names(struct trial *trial, enum support support)
{
    const char *source = trial->build->object->program.source;
    bool hides_half = language_extension("cl_khr_fp16") == support;
    struct text lines = {0}, copy = {0};
    char *log = NULL;
    if (!trial->refusal && language_hide(&lines, support, &trial->build->scan)) {
        prelude_join(&copy, lines.data, source);
        if (hides_half)
            respell_half_pragmas(copy.data + lines.size);
        log = compile(trial, copy.data, trial->build->language);
    }
    const char *name = log ? find_unknown_name(log) : NULL,
               *half = log && hides_half ? strstr(log, "half' is not allowed") : NULL;
    if (name)
        conclude(trial, support, name, (int)(strstr(name, HIDDEN) - name), log, name);
    else if (half)
        conclude(trial, support, "cl_khr_fp16", (int)strlen("cl_khr_fp16"), log, half);
    free(lines.data), free(copy.data), free(log);
}

/* No option removes generic pointers or global variables from OpenCL C 3.0. But 1.2 has neither, so
 * compiling as 1.2 reveals their use. */
static void try_as_older_language(struct trial *trial)
{
    const struct build *build = trial->build;
    const struct {
        enum support support;
        bool is_likely;
        const char *what, *errors[2];
    } parts[] = {
        {language_property(DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT, 1),
         build->scan.has_bare_pointer,
         "the generic address space",
         {"changes address space of pointer"}},
        {language_property(DEVICE_MAX_GLOBAL_VARIABLE_SIZE, UINT64_MAX),
         build->scan.has_global_variable,
         "a global variable",
         {"must reside in constant address space", "function scope cannot be declared static"}},
    };
    bool is_needed = false;
    /* If the outcome could only be a warning, do not compile every program twice for it. */
    for (size_t i = 0; i < COUNT(parts); i++)
        is_needed |=
            parts[i].support != SUPPORT_REPORTED &&
            (parts[i].support == SUPPORT_NONE || parts[i].is_likely || build->names_language);
    char *log = is_needed && build->language == 300 && !trial->refusal
                    ? compile(trial, build->object->program.source, 120)
                    : NULL;
    for (size_t i = 0; log && i < COUNT(parts) * 2 && !trial->refusal; i++) {
        const char *error = parts[i / 2].errors[i % 2], *what = parts[i / 2].what;
        if (error && strstr(log, error) && parts[i / 2].support != SUPPORT_REPORTED)
            conclude(trial, parts[i / 2].support, what, (int)strlen(what), log, strstr(log, error));
    }
    free(log);
}

char *trials_judge(const struct api *api, const struct build *build)
{
    static const char NEWER[] = "a newer OpenCL C";
    struct trial trial = {api, .build = build};
    if (build->language == OTHER_LANGUAGE || !api->core.clCompileProgram)
        return NULL;
    if (settings.version < 300 && build->language > settings.language)
        conclude(&trial, SUPPORT_NONE, NEWER, (int)strlen(NEWER), NEWER, NEWER);
    try_without_names(&trial, SUPPORT_NONE);
    try_without_names(&trial, SUPPORT_GPU_ONLY);
    try_as_older_language(&trial);
    try_without_names(&trial, SUPPORT_UNREPORTED);
    return trial.refusal;
}
