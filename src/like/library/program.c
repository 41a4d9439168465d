/* Programs from source: each gets the prelude, and the program that asks gets its own text back. */
#include "like/library/prelude.h"
#include "like/library/refusal.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    PROGRAM_CONTEXT = 0x1161,
    PROGRAM_DEVICES = 0x1163,
    PROGRAM_SOURCE,
    BUILD_OPTIONS = 0x1182,
    BUILD_LOG
};

enum { BUILD_FAILURE = -11, COMPILE_FAILURE = -15 };

/* The start of the options that we add. The second lets us see which arguments are constant. */
#define OWN_OPTIONS " -DOCL_SETUP_LIKE -cl-kernel-arg-info"
#define LANGUAGE "-cl-std=CL"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* No macro can undo a pragma. With a capital, the compiler does not know the extension. */
static void respell_pragmas(char *source, const char *from, char initial)
{
    for (char *at = source; (at = strstr(at, "EXTENSION"));) {
        at += strlen("EXTENSION");
        at += strspn(at, " \t");
        if (strncmp(at, from, strlen(from)) == 0)
            *at = initial;
    }
}

handle like_CreateProgramWithSource(handle context, uint32_t count, const char **texts,
                                    const size_t *lengths, int32_t *status)
{
    struct text own = {0}, source = {0};
    bool is_valid = count && texts;
    for (uint32_t i = 0; is_valid && i < count && (is_valid = texts[i]); i++)
        text_add_bytes(&own, texts[i],
                       lengths && lengths[i] ? strnlen(texts[i], lengths[i]) : strlen(texts[i]));
    if (!is_valid) {
        free(own.data);
        return real.CreateProgramWithSource(context, count, texts, lengths, status);
    }
    if (!profile_has_extension("cl_khr_fp16"))
        respell_pragmas(own.data, "cl_khr_fp16", 'C');
    size_t mark = strncmp(own.data, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;
    text_add_bytes(&source, own.data, mark);
    prelude_add(&source, context);
    text_add_bytes(&source, own.data + mark, own.size - mark);
    handle program =
        real.CreateProgramWithSource(context, 1, (const char **)&source.data, NULL, status);
    free(own.data), free(source.data);
    return program;
}

int32_t like_GetProgramInfo(handle program, uint32_t what, ANSWER)
{
    struct text source = {0};
    if (what == PROGRAM_SOURCE)
        ASK(&source, GetProgramInfo, program, what);
    char *start = source.data ? strstr(source.data, PRELUDE_START) : NULL,
         *end = start ? strstr(start, PRELUDE_END) : NULL;
    if (!end) {
        free(source.data);
        return real.GetProgramInfo(program, what, room, value, size);
    }
    end += strlen(PRELUDE_END);
    memmove(start, end, strlen(end) + 1);
    respell_pragmas(start, "Cl_khr_fp16", 'c');
    return answer_text(&source, room, value, size);
}

int32_t like_GetProgramBuildInfo(handle program, handle device, uint32_t what, ANSWER)
{
    struct text options = {0};
    if (what == BUILD_OPTIONS)
        ASK(&options, GetProgramBuildInfo, program, device, what);
    char *ours = options.data ? strstr(options.data, OWN_OPTIONS) : NULL;
    if (ours) {
        *ours = '\0';
        return answer_text(&options, room, value, size);
    }
    free(options.data);
    return real.GetProgramBuildInfo(program, device, what, room, value, size);
}

static struct text log_of(handle program)
{
    struct text devices, log = {0};
    ASK(&devices, GetProgramInfo, program, PROGRAM_DEVICES);
    ASK(&log, GetProgramBuildInfo, program, devices.size ? *(handle *)devices.data : NULL,
        BUILD_LOG);
    free(devices.data);
    return log;
}

struct build {
    handle program;
    uint32_t header_count;
    const handle *headers;
    const char **names;
    uint32_t device_count;
    const handle *devices;
    bool only_compiles;
};

/* No option takes generic pointers or global variables out of OpenCL C 3.0. But 1.2 has neither, so
 * its compiler finds them. Gives the macro that fails the real build, or NULL. */
static const char *try_as_older_language(const struct build *build, const char *source,
                                         const char *options, const char *language)
{
    bool has_generic = profile_number(DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT),
         has_globals = profile_number(DEVICE_MAX_GLOBAL_VARIABLE_SIZE);
    struct text older = {0};
    handle context = NULL;
    if (version_in(language) < 300 || (has_generic && has_globals))
        return NULL;
    real.GetProgramInfo(build->program, PROGRAM_CONTEXT, sizeof context, &context, NULL);
    handle trial = real.CreateProgramWithSource(context, 1, &source, NULL, &(int32_t){0});
    if (!trial)
        return NULL;
    text_add(&older, "%.*s1.2%s -D" TRIAL_OF_LANGUAGE "=300", (int)(language - options), options,
             language + strlen("3.0"));
    real.CompileProgram(trial, 0, NULL, older.data, build->header_count, build->headers,
                        build->names, NULL, NULL);
    struct text log = log_of(trial);
    const char *macro =
        !has_generic && strstr(log.data, "changes address space of pointer") ? LACKS_GENERIC
        : !has_globals && (strstr(log.data, "must reside in constant address space") ||
                           strstr(log.data, "function scope cannot be declared static"))
            ? LACKS_GLOBALS
            : NULL;
    real.ReleaseProgram(trial);
    free(older.data), free(log.data);
    return macro;
}

/* Its data is NULL for a program that has no prelude. */
static struct text options_for(const struct build *build, const char *options)
{
    struct text source, all = {0};
    ASK(&source, GetProgramInfo, build->program, PROGRAM_SOURCE);
    if (strstr(source.data, PRELUDE_START)) {
        const char *language = options ? strstr(options, LANGUAGE) : NULL;
        const char *macro = language ? try_as_older_language(build, source.data, options,
                                                             language + strlen(LANGUAGE))
                                     : NULL;
        /* That is OpenCL's default, though not every runtime's. */
        text_add(&all, "%s" OWN_OPTIONS "%s%s%s", options ? options : "",
                 options && strstr(options, "-cl-std=") ? "" : " " LANGUAGE "1.2",
                 macro ? " -D" : "", macro ? macro : "");
    }
    free(source.data);
    return all;
}

static void explain(handle program, int32_t status)
{
    struct text log = status ? log_of(program) : (struct text){0};
    const char *end = log.data ? strstr(log.data, LACKED) : NULL, *start = end;
    while (start && start > log.data && (isalnum((unsigned char)start[-1]) || start[-1] == '_'))
        start--;
    if (end)
        refuse(status, "clBuildProgram: the source uses %.*s, which that GPU lacks",
               (int)(end - start), start);
    else if (log.data && strstr(log.data, "half' is not allowed") &&
             !profile_has_extension("cl_khr_fp16"))
        refuse_feature(status, "clBuildProgram", "cl_khr_fp16");
    free(log.data);
}

static int32_t build_once(const struct build *build, const char *options)
{
    return build->only_compiles
               ? real.CompileProgram(build->program, build->device_count, build->devices, options,
                                     build->header_count, build->headers, build->names, NULL, NULL)
               : real.BuildProgram(build->program, build->device_count, build->devices, options,
                                   NULL, NULL);
}

/* A runtime may declare its functions for images only in OpenCL C 3.0, or have 3.0 but not 2.0.
 * The source then builds as 3.0, and still sees the version that was asked for. */
static bool needs_newest_language(handle program, unsigned language)
{
    struct text log = log_of(program);
    const char *line = strstr(log.data, "undeclared identifier '_cl_"),
               *word = line ? strstr(line, "_image") : NULL;
    bool needs = !strstr(log.data, LACKED) &&
                 (language == 200 ? profile_has_version(200) &&
                                        strstr(log.data, "support that OpenCL C version")
                                  : language < 200 && word && word < line + strcspn(line, "\n"));
    free(log.data);
    return needs;
}

static int32_t build_and_tell(const struct build *build, const char *options,
                              build_callback *callback, void *data)
{
    if (data && !callback)
        return CL_INVALID_VALUE;
    struct text all = options_for(build, options);
    int32_t status = build_once(build, all.data ? all.data : options);
    char *option = status && all.data ? strstr(all.data, LANGUAGE) : NULL;
    unsigned language = option && strlen(option) >= strlen(LANGUAGE "3.0") ? version_in(option) : 0;
    if (language && needs_newest_language(build->program, language)) {
        option[strlen(LANGUAGE)] = '3';
        option[strlen(LANGUAGE "3.")] = '0';
        text_add(&all, " -D" TRIAL_OF_LANGUAGE "=%u", language);
        status = build_once(build, all.data);
    }
    free(all.data);
    explain(build->program, status);
    if (callback && (!status || status == BUILD_FAILURE || status == COMPILE_FAILURE))
        callback(build->program, data);
    return status;
}

int32_t like_BuildProgram(BUILD, build_callback *callback, void *data)
{
    return build_and_tell(&(struct build){program, .device_count = count, devices}, options,
                          callback, data);
}

int32_t like_CompileProgram(BUILD, uint32_t header_count, const handle *headers, const char **names,
                            build_callback *callback, void *data)
{
    return build_and_tell(
        &(struct build){program, header_count, headers, names, count, devices, true}, options,
        callback, data);
}
