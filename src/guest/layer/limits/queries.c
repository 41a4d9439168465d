/* The stage that answers platform and device queries as the GPU would. */
#include "guest/layer/limits/extensions.h"
#include "guest/layer/stages.h"
#include "guest/layer/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The vendor for a profile that names none, so that programs take their generic code paths. */
#define NO_VENDOR "ocl-setup"

static struct api next;

static bool is_for_other_devices(cl_device_type type)
{
    const cl_device_type others =
        CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
    return type && !(type & ~others) && !client_needs_cpu();
}

static cl_device_type runtime_type(cl_device_type type)
{
    bool is_valid = type < CL_DEVICE_TYPE_CUSTOM << 1;
    return is_valid && (type & CL_DEVICE_TYPE_GPU) && client_calling() != CLIENT_OPENMP
               ? CL_DEVICE_TYPE_ALL
               : type;
}

static cl_int CL_API_CALL get_device_ids(cl_platform_id platform, cl_device_type type,
                                         cl_uint num_entries, cl_device_id *devices,
                                         cl_uint *num_devices)
{
    if (!is_for_other_devices(type))
        return next.core.clGetDeviceIDs(platform, runtime_type(type), num_entries, devices,
                                        num_devices);
    if (devices ? !num_entries : !num_devices)
        return CL_INVALID_VALUE;
    if (num_devices)
        *num_devices = 0;
    return CL_DEVICE_NOT_FOUND;
}

static cl_context CL_API_CALL create_context_from_type(const cl_context_properties *properties,
                                                       cl_device_type type, context_callback notify,
                                                       void *user_data, cl_int *errcode_ret)
{
    return fails(errcode_ret, is_for_other_devices(type) ? CL_DEVICE_NOT_FOUND : CL_SUCCESS)
               ? NULL
               : next.core.clCreateContextFromType(properties, runtime_type(type), notify,
                                                   user_data, errcode_ret);
}

/* The runtime's answer to a query, which the functions below change in place. */
struct reply {
    enum client client;
    struct text bytes;
};

static cl_version packed(unsigned version)
{
    return CL_MAKE_VERSION(version / 100, version / 10 % 10, 0);
}

static void lower_version(struct reply *reply, unsigned most)
{
    char *digits = reply->bytes.data + strcspn(reply->bytes.data, "0123456789");
    if (text_version(digits) > most && strlen(digits) > 2 && reply->client == CLIENT_OPENCL) {
        digits[0] = (char)('0' + most / 100);
        digits[2] = (char)('0' + most / 10 % 10);
    }
}

static void lower_numeric_version(struct reply *reply)
{
    cl_version *version = (cl_version *)reply->bytes.data;
    if (*version > packed(settings.version) && reply->client == CLIENT_OPENCL)
        *version = packed(settings.version);
}

static void replace_text(struct reply *reply, struct text text)
{
    free(reply->bytes.data);
    text_add_bytes(&text, "", 1);
    reply->bytes = text;
}

static void filter_extensions(struct reply *reply, const char *supplied)
{
    struct text kept = {0};
    char name[LONGEST_WORD];
    const char *lists[] = {reply->bytes.data, supplied};
    for (size_t i = 0; i < COUNT(lists); i++)
        while (text_next_word(&lists[i], name))
            if (gpu_has_extension(reply->client, name) && !text_has_word(kept.data, name))
                text_add(&kept, "%s%s", kept.size ? " " : "", name);
    replace_text(reply, kept);
}

static bool is_kept(enum client client, cl_uint query, const cl_name_version *item)
{
    switch (query) {
    case CL_DEVICE_OPENCL_C_ALL_VERSIONS:
        return item->version <= packed(settings.language) ||
               (item->version >= packed(300) && gpu_has_version(client, 300));
    case CL_DEVICE_ILS_WITH_VERSION:
        return gpu_has_il(client);
    case CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION:
        return false;
    case CL_DEVICE_OPENCL_C_FEATURES:
        return gpu_has_feature(client, item->name);
    default:
        return gpu_has_extension(client, item->name);
    }
}

static void filter_names(struct reply *reply, cl_uint query, const char *supplied)
{
    cl_name_version *items = (cl_name_version *)reply->bytes.data;
    size_t kept = 0;
    for (size_t i = 0; i < reply->bytes.size / sizeof *items; i++)
        if (is_kept(reply->client, query, &items[i]))
            items[kept++] = items[i];
    reply->bytes.size = kept * sizeof *items;
    for (char name[LONGEST_WORD]; text_next_word(&supplied, name);) {
        cl_name_version item = {.version = packed(100)};
        memcpy(item.name, name, strlen(name));
        if (is_kept(reply->client, query, &item))
            text_add_bytes(&reply->bytes, &item, sizeof item);
    }
}

static cl_int answer_reply(struct reply *reply, QUERY_PARAMETERS)
{
    cl_int status = answer(reply->bytes.data, reply->bytes.size, QUERY);
    free(reply->bytes.data);
    return status;
}

static cl_int CL_API_CALL get_platform_info(cl_platform_id platform, cl_platform_info name,
                                            QUERY_PARAMETERS)
{
    struct reply reply = {.client = client_calling()};
    bool is_versioned =
        name == CL_PLATFORM_NUMERIC_VERSION || name == CL_PLATFORM_EXTENSIONS_WITH_VERSION;
    if (!is_versioned && name != CL_PLATFORM_VERSION && name != CL_PLATFORM_EXTENSIONS)
        return next.core.clGetPlatformInfo(platform, name, QUERY);
    if (is_versioned && !extensions_have_query(reply.client, CL_DEVICE_NUMERIC_VERSION))
        return CL_INVALID_VALUE;
    ASK(&reply.bytes, next.core.clGetPlatformInfo, platform, name);
    if (!reply.bytes.size) {
        free(reply.bytes.data);
        return next.core.clGetPlatformInfo(platform, name, QUERY);
    }
    if (name == CL_PLATFORM_VERSION)
        lower_version(&reply, settings.version);
    else if (name == CL_PLATFORM_NUMERIC_VERSION)
        lower_numeric_version(&reply);
    else if (name == CL_PLATFORM_EXTENSIONS)
        filter_extensions(&reply, NULL);
    else
        filter_names(&reply, name, NULL);
    return answer_reply(&reply, QUERY);
}

static size_t width_of(enum property_index index)
{
    return PROPERTY_TABLE[index].type == AS_UINT ? sizeof(cl_uint) : sizeof(cl_ulong);
}

/* The value to report for a numeric property. Every target is little-endian, so the first bytes of
 * a uint64_t also serve as a cl_uint. */
static uint64_t shown_number(enum client client, cl_device_id device, enum property_index index)
{
    uint64_t own = 0, wanted = gpu_reports(client, index);
    if (PROPERTY_TABLE[index].rule == RULE_GIVEN)
        return wanted;
    next.core.clGetDeviceInfo(device, PROPERTY_TABLE[index].number, width_of(index), &own, NULL);
    switch (PROPERTY_TABLE[index].rule) {
    case RULE_BITS:
    case RULE_SYCL_BITS:
        return own & wanted;
    case RULE_ALIGNMENT:
        return !wanted || (own && wanted > own) ? wanted : own;
    case RULE_HINT:
        return own ? wanted : 0;
    default:
        return own < wanted ? own : wanted;
    }
}

static cl_int answer_unmatched(cl_device_id device, QUERY_PARAMETERS)
{
    const struct values *gpu = &settings.reported;
    struct text lines = {0}, missing = {0}, own;
    for (enum property_index i = 0; i < PROPERTY_COUNT; i++) {
        if (!gpu->texts[i] || PROPERTY_TABLE[i].rule >= RULE_HINT)
            continue;
        unsigned long long shown = shown_number(CLIENT_OPENCL, device, i);
        if (shown != gpu->numbers[i])
            text_add(&lines, "%s is %llu, not %s\n", PROPERTY_TABLE[i].name, shown, gpu->texts[i]);
    }
    ASK(&own, next.core.clGetDeviceInfo, device, CL_DEVICE_VERSION);
    if (text_version(own.data) < settings.version)
        text_add(&lines, "its version is %s, not %s\n", own.data, gpu->texts[DEVICE_VERSION]);
    free(own.data);
    ASK(&own, next.core.clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS);
    const char *wanted = gpu->texts[DEVICE_EXTENSIONS];
    for (char name[LONGEST_WORD]; text_next_word(&wanted, name);)
        if (!text_has_word(own.data, name) && !text_has_word(extensions_supplied(), name) &&
            strcmp(name, "cl_khr_icd") != 0)
            text_add(&missing, " %s", name);
    if (missing.size)
        text_add(&lines, "it lacks%s\n", missing.data);
    free(own.data), free(missing.data);
    return answer_text(&lines, QUERY);
}

static void lower_item_sizes(struct reply *reply)
{
    size_t *sizes = (size_t *)reply->bytes.data;
    size_t most = gpu_reports(reply->client, DEVICE_MAX_WORK_GROUP_SIZE);
    for (size_t i = 0; i < reply->bytes.size / sizeof *sizes && i < 3; i++) {
        size_t limit = settings.item_sizes[i] ? settings.item_sizes[i] : most;
        sizes[i] = sizes[i] < limit ? sizes[i] : limit;
    }
}

/* Keeps only the sizes that the GPU has too. If there are none, the runtime's list stays whole. */
static void filter_sub_group_sizes(struct reply *reply)
{
    size_t *sizes = (size_t *)reply->bytes.data, kept = 0;
    for (size_t i = 0; i < reply->bytes.size / sizeof *sizes; i++) {
        char word[LONGEST_WORD];
        snprintf(word, sizeof word, "%zu", sizes[i]);
        if (text_has_word(settings.reported.texts[DEVICE_SUB_GROUP_SIZES_INTEL], word))
            sizes[kept++] = sizes[i];
    }
    if (kept)
        reply->bytes.size = kept * sizeof *sizes;
}

static void add_gpu_name(struct reply *reply)
{
    struct text name = {0};
    int length = (int)strlen(reply->bytes.data);
    while (length && reply->bytes.data[length - 1] == ' ')
        length--;
    text_add(&name, "%.*s like %s", length, reply->bytes.data,
             settings.reported.texts[DEVICE_NAME]);
    replace_text(reply, name);
}

/* Returns false if the runtime's answer needs no change. */
static bool change_reply(struct reply *reply, cl_device_info name)
{
    switch (name) {
    case CL_DEVICE_NAME:
        add_gpu_name(reply);
        return true;
    case CL_DEVICE_VERSION:
    case CL_DEVICE_OPENCL_C_VERSION:
        lower_version(reply, name == CL_DEVICE_VERSION ? settings.version : settings.language);
        return true;
    case CL_DEVICE_NUMERIC_VERSION:
        lower_numeric_version(reply);
        return true;
    case CL_DEVICE_EXTENSIONS:
        filter_extensions(reply, reply->client == CLIENT_OPENCL ? extensions_supplied() : NULL);
        return true;
    case CL_DEVICE_EXTENSIONS_WITH_VERSION:
        filter_names(reply, name, reply->client == CLIENT_OPENCL ? extensions_supplied() : NULL);
        return true;
    case CL_DEVICE_ILS_WITH_VERSION:
    case CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION:
    case CL_DEVICE_OPENCL_C_ALL_VERSIONS:
    case CL_DEVICE_OPENCL_C_FEATURES:
        filter_names(reply, name, NULL);
        return true;
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
        lower_item_sizes(reply);
        return true;
    case CL_DEVICE_SUB_GROUP_SIZES_INTEL:
        filter_sub_group_sizes(reply);
        return true;
    default:
        return false;
    }
}

static cl_int answer_changed(enum client client, cl_device_id device, cl_device_info name,
                             QUERY_PARAMETERS)
{
    struct reply reply = {.client = client};
    ASK(&reply.bytes, next.core.clGetDeviceInfo, device, name);
    if (reply.bytes.size && change_reply(&reply, name))
        return answer_reply(&reply, QUERY);
    free(reply.bytes.data);
    return next.core.clGetDeviceInfo(device, name, QUERY);
}

static bool says_what_it_is(cl_device_info name)
{
    return name == CL_DEVICE_TYPE || name == CL_DEVICE_VENDOR || name == CL_DEVICE_VENDOR_ID ||
           name == CL_DEVICE_HOST_UNIFIED_MEMORY || name == CL_DEVICE_SUB_GROUP_SIZES_INTEL;
}

static cl_int CL_API_CALL get_device_info(cl_device_id device, cl_device_info name,
                                          QUERY_PARAMETERS)
{
    const struct values *gpu = &settings.reported;
    enum client client = client_calling();
    if (says_what_it_is(name) && client_needs_cpu())
        return next.core.clGetDeviceInfo(device, name, QUERY);
    for (enum property_index i = 0; i < PROPERTY_COUNT; i++) {
        enum property_rule rule = PROPERTY_TABLE[i].rule;
        if (PROPERTY_TABLE[i].number == name && rule != RULE_OWN && gpu->texts[i] &&
            (rule == RULE_GIVEN || extensions_have_query(client, name)))
            return answer(&(uint64_t){shown_number(client, device, i)}, width_of(i), QUERY);
    }
    if (!extensions_have_query(client, name))
        return CL_INVALID_VALUE;
    switch (name) {
    case LAYER_DEVICE_PROFILE:
        return answer_string(settings.profile, QUERY);
    case LAYER_DEVICE_UNMATCHED:
        return answer_unmatched(device, QUERY);
    case CL_DEVICE_TYPE:
        return ANSWER(cl_device_type, CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_VENDOR:
        return answer_string(gpu->texts[DEVICE_VENDOR] && *gpu->texts[DEVICE_VENDOR]
                                 ? gpu->texts[DEVICE_VENDOR]
                                 : NO_VENDOR,
                             QUERY);
    case CL_DEVICE_VENDOR_ID:
        return ANSWER(cl_uint, (cl_uint)gpu->numbers[DEVICE_VENDOR_ID]);
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
        return ANSWER(cl_bool, CL_FALSE);
    case CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL:
        return ANSWER(cl_bitfield, 0);
    case CL_DEVICE_BUILT_IN_KERNELS:
        return answer_string("", QUERY);
    default:
        break;
    }
    if (name == CL_DEVICE_PARTITION_PROPERTIES && !gpu_reports(client, DEVICE_PARTITION_PROPERTIES))
        return ANSWER(cl_device_partition_property, 0);
    if (name == CL_DEVICE_IL_VERSION && !gpu_has_il(client))
        return answer_string("", QUERY);
    return answer_changed(client, device, name, QUERY);
}

static void *CL_API_CALL find_function(cl_platform_id platform, const char *name)
{
    return !name || extensions_have_function(client_calling(), name)
               ? next.core.clGetExtensionFunctionAddressForPlatform(platform, name)
               : NULL;
}

void queries_attach(struct api *api)
{
    next = *api;
    REPLACE(api->core.clGetPlatformInfo, get_platform_info);
    REPLACE(api->core.clGetDeviceIDs, get_device_ids);
    REPLACE(api->core.clGetDeviceInfo, get_device_info);
    REPLACE(api->core.clCreateContextFromType, create_context_from_type);
    REPLACE(api->core.clGetExtensionFunctionAddressForPlatform, find_function);
}
