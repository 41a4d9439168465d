#include "guest/replay/build.h"

#include "guest/layer/compiler/options.h"
#include "guest/layer/simulator/reports.h"
#include "guest/replay/recipe.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { MOST_UNITS = 256, MOST_HEADERS = 1024 };

/* The simulator defines the macros of these extensions, whether or not it reports them. */
#define ALSO_DEFINED                                                                               \
    " cl_khr_fp16 cl_khr_fp64 cl_khr_3d_image_writes cl_khr_depth_images cl_khr_subgroups "        \
    "cl_intel_subgroups"

static void add_geometry(struct text *text)
{
    const struct {
        const char *name, *rest;
        int at, step;
    } functions[] = {
        {"global_size", "", TABLE_GLOBAL_SIZE, 0},
        {"num_groups", "", TABLE_GROUPS, 0},
        {"global_offset", "", TABLE_OFFSET, 0},
        {"group_id", "", TABLE_GROUP, TABLE_STEP},
        {"global_id", " + get_local_id(ocl_setup_d)", TABLE_FIRST_ITEM, TABLE_STEP},
    };
    for (size_t i = 0; i < COUNT(functions); i++)
        text_add(
            text,
            "static inline size_t ocl_setup_%s(uint ocl_setup_d) { return ((__constant ulong "
            "*)(1UL << %d))"
            "[%d + (%d ? %d * get_group_id(0) : 0) + (ocl_setup_d < 3 ? ocl_setup_d : 3)]%s; }\n",
            functions[i].name, BUFFER_SHIFT, functions[i].at, functions[i].step, functions[i].step,
            functions[i].rest);
    for (size_t i = 0; i < COUNT(functions); i++)
        text_add(text, "#define get_%s ocl_setup_%s\n", functions[i].name, functions[i].name);
}

/* Whether the program's options define the macro. Our text comes after them, and must not undefine
 * it. */
static bool is_given(const char *options, const char *macro)
{
    struct text value = {0};
    bool is = false;
    while (!is && options_next(&options, "-D", true, &value))
        is = text_starts(value.data, macro) && strchr("=", value.data[strlen(macro)]);
    free(value.data);
    return is;
}

static void add_extensions(struct text *text, cl_device_id device, const char *wanted,
                           const char *options)
{
    struct text own, all = {0};
    ASK(&own, runtime.core.clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS);
    text_add(&all, "%s" ALSO_DEFINED " %s", own.data, wanted);
    const char *rest = all.data;
    for (char name[LONGEST_WORD]; text_next_word(&rest, name);) {
        if (text_has_word(wanted, name))
            text_add(text, "#ifndef %s\n#define %s 1\n#endif\n", name, name);
        else if (!is_given(options, name))
            text_add(text, "#undef %s\n", name);
    }
    free(own.data), free(all.data);
}

/* Drops the source's own #line directives, so that reports give its real line numbers. */
static void add_source(struct text *text, const char *source)
{
    source += text_starts(source, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    for (const char *line = source, *end; *line; line = end) {
        const char *word = line + strspn(line, " \t");
        end = line + strcspn(line, "\n");
        if (*word == '#')
            word += 1 + strspn(word + 1, " \t");
        else
            word = "";
        if (!text_starts(word, "line ") && !(*word >= '0' && *word <= '9'))
            text_add_bytes(text, line, (size_t)(end - line));
        text_add(text, "\n");
        end += *end != '\0';
    }
}

/* Keeps only the options in KEPT. The others are vendor-specific, or change only the code's speed
 * or precision. */
static char *options_for(const struct pass *pass, const char *given, bool has_doubles)
{
    static const char *const KEPT[] = {"-D", "-U", "-I", "-cl-single-precision-constant",
                                       "-cl-fast-relaxed-math"};
    struct text options = {0};
    text_add(&options, "-w%s%s", pass->optimizes ? "" : " -cl-opt-disable",
             has_doubles ? "" : " -cl-single-precision-constant");
    for (const char *word = given + strspn(given, OPTION_SPACES), *end; *word;
         word = end + strspn(end, OPTION_SPACES)) {
        end = options_end_of_word(word);
        for (size_t i = 0; i < COUNT(KEPT); i++) {
            if (!text_starts(word, KEPT[i]))
                continue;
            if (end - word == 2)
                end = options_end_of_word(end + strspn(end, OPTION_SPACES));
            text_add(&options, " ");
            for (const char *c = word; c < end; c++)
                text_add_bytes(&options, strchr(OPTION_SPACES, *c) ? " " : c, 1);
        }
    }
    return options.data;
}

static cl_program from_source(cl_context context, const char *source)
{
    return runtime.core.clCreateProgramWithSource(context, 1, &source, NULL, &(cl_int){0});
}

static void explain(cl_program program, cl_device_id device, char reason[LONGEST_REASON])
{
    struct text log = {0};
    if (program)
        ASK(&log, runtime.core.clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG);
    const char *error = log.data ? strstr(log.data, "error: ") : NULL;
    error = error ? error + strlen("error: ") : "it cannot be linked";
    snprintf(reason, LONGEST_REASON, "it does not build as OpenCL C 1.2 on the simulator: %.*s",
             (int)strcspn(error, "\n"), error);
    free(log.data);
}

/* Builds the unit if `is_whole` is set, and otherwise only compiles it. */
static cl_program make_unit(const struct pass *pass, size_t unit, bool is_whole, cl_context context,
                            cl_device_id device, char reason[LONGEST_REASON])
{
    const struct job *job = pass->job;
    const char *given = recipe_find(job, unit, RECIPE_OPTIONS, NULL),
               *extensions = recipe_find(job, unit, RECIPE_EXTENSIONS, NULL), *names[MOST_HEADERS];
    cl_program headers[MOST_HEADERS];
    cl_uint count = 0;
    struct text source = {0};
    add_geometry(&source);
    add_extensions(&source, device, extensions, given);
    text_add(&source, WIDE_FENCES "%s#line 1 \"" UNIT_NAME "%zu\"\n",
             recipe_find(job, unit, RECIPE_MACROS, NULL), unit);
    add_source(&source, recipe_find(job, unit, RECIPE_SOURCE, NULL));
    for (const char *name = NULL;
         count < MOST_HEADERS && (name = recipe_find(job, unit, RECIPE_HEADER_NAME, name));
         count++) {
        names[count] = name;
        headers[count] = from_source(context, recipe_find(job, unit, RECIPE_HEADER, name));
    }
    char *options = options_for(pass, given, text_has_word(extensions, "cl_khr_fp64"));
    cl_program program = from_source(context, source.data);
    /* A failure is harmless: recipe_changed_file has found no header missing. */
    (void)!chdir(recipe_find(job, unit, RECIPE_FOLDER, NULL));
    cl_int status = is_whole ? runtime.core.clBuildProgram(program, 1, &device, options, NULL, NULL)
                             : runtime.core.clCompileProgram(program, 1, &device, options, count,
                                                             count ? headers : NULL,
                                                             count ? names : NULL, NULL, NULL);
    if (status)
        explain(program, device, reason);
    free(source.data), free(options);
    return status ? NULL : program;
}

cl_program build_from_recipe(const struct pass *pass, cl_context context, cl_device_id device,
                             char reason[LONGEST_REASON])
{
    cl_program units[MOST_UNITS];
    cl_uint count = 0;
    cl_int status = CL_SUCCESS;
    const char *changed = recipe_changed_file(pass->job);
    bool is_whole = !recipe_find(pass->job, 1, RECIPE_SOURCE, NULL) &&
                    !recipe_find(pass->job, 0, RECIPE_HEADER, NULL);
    if (changed) {
        snprintf(reason, LONGEST_REASON, "its header %s has changed or gone since the build",
                 changed);
        return NULL;
    }
    for (; count < MOST_UNITS && recipe_find(pass->job, count, RECIPE_SOURCE, NULL); count++)
        if (!(units[count] = make_unit(pass, count, is_whole, context, device, reason)))
            return NULL;
    if (count && is_whole)
        return units[0];
    cl_program program =
        runtime.core.clLinkProgram(context, 1, &device, NULL, count, units, NULL, NULL, &status);
    if (status)
        explain(program, device, reason);
    return status ? NULL : program;
}
