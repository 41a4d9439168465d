#include "guest/layer/limits/gpu.h"

#include "guest/layer/findings.h"
#include "guest/layer/text.h"

#include <stdlib.h>
#include <string.h>

uint64_t gpu_reports(enum client client, enum property_index index)
{
    enum property_rule rule = PROPERTY_TABLE[index].rule;
    bool is_lifted = (rule == RULE_FEATURE || rule == RULE_SYCL_BITS) && client != CLIENT_OPENCL;
    return settings.reported.texts[index] && !is_lifted ? settings.reported.numbers[index]
                                                        : UINT64_MAX;
}

uint64_t gpu_allows(enum client client, enum property_index index)
{
    uint64_t reported = gpu_reports(client, index);
    return settings.allowed.texts[index] && reported != UINT64_MAX ? settings.allowed.numbers[index]
                                                                   : reported;
}

bool gpu_has_extension(enum client client, const char *name)
{
    return strcmp(name, "cl_khr_icd") == 0 ||
           text_has_word(settings.reported.texts[DEVICE_EXTENSIONS], name) ||
           (client != CLIENT_OPENCL && strcmp(name, "cl_khr_fp64") != 0);
}

bool gpu_has_feature(enum client client, const char *name)
{
    const char *features = settings.reported.texts[DEVICE_OPENCL_C_FEATURES];
    if (strcmp(name, "__opencl_c_fp64") == 0)
        return gpu_has_extension(client, "cl_khr_fp64");
    if (strstr(name, "image") && !gpu_reports(client, DEVICE_IMAGE_SUPPORT))
        return false;
    return !features || text_has_word(features, name) || client != CLIENT_OPENCL;
}

bool gpu_has_il(enum client client)
{
    const char *formats = settings.reported.texts[DEVICE_IL_VERSION];
    return (formats && *formats) || client != CLIENT_OPENCL;
}

bool gpu_has_version(enum client client, unsigned version)
{
    return settings.version >= version || client != CLIENT_OPENCL;
}

__attribute__((format(printf, 4, 0))) static void add_finding(enum entry_type type,
                                                              enum finding_kind kind,
                                                              struct subject subject,
                                                              const char *format, va_list arguments)
{
    struct text message = {0};
    text_add(&message, "%s%s: ", subject.is_kernel ? "kernel " : "", subject.name);
    text_add_list(&message, format, arguments);
    if (type == ENTRY_WARNING)
        text_add(&message, ". That GPU allows it all the same, but the program is not portable");
    findings_add(&(struct finding){type, kind, subject.name, .message = message.data});
    free(message.data);
}

cl_int gpu_refuse(cl_int status, enum finding_kind kind, struct subject subject, const char *format,
                  ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_finding(ENTRY_REFUSAL, kind, subject, format, arguments);
    va_end(arguments);
    return status;
}

void gpu_warn(enum finding_kind kind, struct subject subject, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_finding(ENTRY_WARNING, kind, subject, format, arguments);
    va_end(arguments);
}

cl_int gpu_need(bool has, cl_int status, struct subject subject, const char *feature)
{
    return has ? CL_SUCCESS
               : gpu_refuse(status, KIND_FEATURE, subject, "that GPU has no %s", feature);
}

cl_int gpu_admit(enum client client, struct subject subject, struct demand demand, cl_int status)
{
    unsigned long long amount = demand.amount, reported = gpu_reports(client, demand.limit);
    const char *limit = PROPERTY_TABLE[demand.limit].name;
    if (amount <= reported)
        return CL_SUCCESS;
    if (amount > gpu_allows(client, demand.limit))
        return gpu_refuse(status, demand.kind, subject, "%s is %llu, and %s is %llu", demand.what,
                          amount, limit, reported);
    gpu_warn(demand.kind, subject, "%s is %llu, and %s is %llu", demand.what, amount, limit,
             reported);
    return CL_SUCCESS;
}
