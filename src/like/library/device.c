/* What the platform and its devices say of themselves. */
#include "like/library/refusal.h"
#include "like/library/text.h"

#include <stdlib.h>
#include <string.h>

enum {
    PLATFORM_VERSION = 0x0901,
    PLATFORM_EXTENSIONS = 0x0904,
    PLATFORM_NUMERIC_VERSION = 0x0906,
    PLATFORM_EXTENSIONS_WITH_VERSION
};
enum {
    TYPE = 0x1000,
    HOST_UNIFIED_MEMORY = 0x1035,
    BUILT_IN_KERNELS = 0x103f,
    NUMERIC_VERSION = 0x105e,
    EXTENSIONS_WITH_VERSION = 0x1060,
    ILS_WITH_VERSION,
    BUILT_IN_KERNELS_WITH_VERSION,
    OPENCL_C_ALL_VERSIONS = 0x1066,
    FIRST_OF_VENDORS = 0x4000,
    LAST_OF_VENDORS = 0x4fff,
};
enum { TYPE_DEFAULT = 1, TYPE_CPU = 2, TYPE_GPU = 4, TYPE_OTHERS = 24 };
#define TYPE_ALL 0xffffffffU

static bool is_for_others(uint64_t type)
{
    return type && !(type & ~(uint64_t)(TYPE_CPU | TYPE_OTHERS));
}

static uint64_t runtime_type(uint64_t type)
{
    return type & TYPE_GPU ? TYPE_ALL : type;
}

int32_t like_GetDeviceIDs(handle platform, uint64_t type, uint32_t room, handle *devices,
                          uint32_t *count)
{
    if (!is_for_others(type))
        return real.GetDeviceIDs(platform, runtime_type(type), room, devices, count);
    if (count)
        *count = 0;
    return CL_DEVICE_NOT_FOUND;
}

handle like_CreateContextFromType(const intptr_t *properties, uint64_t type, void *callback,
                                  void *data, int32_t *status)
{
    return fails(status, is_for_others(type) ? CL_DEVICE_NOT_FOUND : 0)
               ? NULL
               : real.CreateContextFromType(properties, runtime_type(type), callback, data, status);
}

static uint32_t packed(unsigned version)
{
    return version / 100 << 22 | version / 10 % 10 << 12;
}

static int32_t answer_version(struct text *text, unsigned most, ANSWER)
{
    char *digits = text->data + strcspn(text->data, "0123456789");
    if (version_in(digits) > most && strlen(digits) > 2 && !serves_sycl()) {
        digits[0] = (char)('0' + most / 100);
        digits[2] = (char)('0' + most / 10 % 10);
    }
    return answer_text(text, room, value, size);
}

static int32_t answer_numeric_version(struct text *own, ANSWER)
{
    uint32_t version = 0;
    bool is_known = own->size == sizeof version;
    memcpy(&version, own->data, is_known ? sizeof version : 0);
    free(own->data);
    if (version > packed(settings.version) && !serves_sycl())
        version = packed(settings.version);
    return is_known ? answer(&version, sizeof version, room, value, size) : CL_INVALID_VALUE;
}

static int32_t answer_extensions(struct text *own, ANSWER)
{
    struct text kept = {0};
    for (char *name = own->data, *next; *name; name = next) {
        next = name + strcspn(name, " ");
        if (*next)
            *next++ = '\0';
        if (profile_has_extension(name) && *name)
            text_add(&kept, "%s%s", kept.size ? " " : "", name);
    }
    free(own->data);
    return answer_text(&kept, room, value, size);
}

static bool is_kept(uint32_t what, const struct versioned_name *item)
{
    if (what == OPENCL_C_ALL_VERSIONS)
        return item->version <= packed(settings.language) ||
               (item->version >= packed(300) && profile_has_version(300));
    if (what == ILS_WITH_VERSION || what == BUILT_IN_KERNELS_WITH_VERSION)
        return what == ILS_WITH_VERSION && profile_has_il();
    return what == PROPERTY_TABLE[DEVICE_OPENCL_C_FEATURES].number
               ? profile_has_feature(item->name)
               : profile_has_extension(item->name);
}

static int32_t answer_names(uint32_t what, struct text *own, ANSWER)
{
    struct versioned_name *items = (void *)own->data;
    size_t kept = 0;
    for (size_t i = 0; i < own->size / sizeof *items; i++)
        if (is_kept(what, &items[i]))
            items[kept++] = items[i];
    int32_t status = answer(items, kept * sizeof *items, room, value, size);
    free(items);
    return status;
}

int32_t like_GetPlatformInfo(handle platform, uint32_t what, ANSWER)
{
    struct text own;
    if (what == LIKE_PLATFORM_DRIVER)
        return answer(settings.driver, strlen(settings.driver) + 1, room, value, size);
    ASK(&own, GetPlatformInfo, platform, what);
    switch (own.size ? what : 0) {
    case PLATFORM_VERSION:
        return answer_version(&own, settings.version, room, value, size);
    case PLATFORM_NUMERIC_VERSION:
        return answer_numeric_version(&own, room, value, size);
    case PLATFORM_EXTENSIONS:
        return answer_extensions(&own, room, value, size);
    case PLATFORM_EXTENSIONS_WITH_VERSION:
        return answer_names(what, &own, room, value, size);
    default:
        free(own.data);
        return real.GetPlatformInfo(platform, what, room, value, size);
    }
}

static size_t width_of(enum property_index index)
{
    return PROPERTY_TABLE[index].type == AS_UINT ? sizeof(uint32_t) : sizeof(uint64_t);
}

/* Every target is little-endian. */
static uint64_t runtime_number(handle device, enum property_index index)
{
    uint64_t number = 0;
    real.GetDeviceInfo(device, PROPERTY_TABLE[index].number, width_of(index), &number, NULL);
    return number;
}

static uint64_t shown_number(handle device, enum property_index index)
{
    uint64_t own = runtime_number(device, index), wanted = profile_number(index);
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

static int32_t answer_unmatched(handle device, ANSWER)
{
    struct text lines = {0}, own, missing = {0}, wanted = {0};
    for (enum property_index i = 0; i < PROPERTY_COUNT; i++) {
        const struct property *property = &PROPERTY_TABLE[i];
        if (settings.texts[i] && property->rule < RULE_HINT &&
            shown_number(device, i) != settings.numbers[i])
            text_add(&lines, "%s is %llu, not %s\n", property->name,
                     (unsigned long long)shown_number(device, i), settings.texts[i]);
    }
    ASK(&own, GetDeviceInfo, device, PROPERTY_TABLE[DEVICE_VERSION].number);
    if (version_in(own.data) < settings.version)
        text_add(&lines, "its version is %s, not %s\n", own.data, settings.texts[DEVICE_VERSION]);
    free(own.data);
    ASK(&own, GetDeviceInfo, device, PROPERTY_TABLE[DEVICE_EXTENSIONS].number);
    text_add(&wanted, "%s ", settings.texts[DEVICE_EXTENSIONS]);
    for (char *name = wanted.data, *end; (end = strchr(name, ' ')); name = end + 1) {
        *end = '\0';
        if (*name && !is_listed(own.data, name) && strcmp(name, "cl_khr_icd") != 0)
            text_add(&missing, " %s", name);
    }
    if (missing.size)
        text_add(&lines, "it lacks%s\n", missing.data);
    free(own.data), free(missing.data), free(wanted.data);
    return answer_text(&lines, room, value, size);
}

static int32_t answer_item_sizes(struct text *own, ANSWER)
{
    size_t *sizes = (void *)own->data, most = profile_number(DEVICE_MAX_WORK_GROUP_SIZE);
    for (size_t i = 0; i < own->size / sizeof *sizes && i < 3; i++) {
        size_t limit = settings.item_sizes[i] ? settings.item_sizes[i] : most;
        sizes[i] = sizes[i] < limit ? sizes[i] : limit;
    }
    int32_t status = answer(sizes, own->size, room, value, size);
    free(sizes);
    return status;
}

static int32_t answer_own(handle device, enum property_index index, ANSWER)
{
    uint32_t what = PROPERTY_TABLE[index].number;
    struct text own;
    if (index == DEVICE_PARTITION_PROPERTIES && !profile_number(index))
        return answer(&(intptr_t){0}, sizeof(intptr_t), room, value, size);
    if (index == DEVICE_IL_VERSION && !profile_has_il())
        return answer("", 1, room, value, size);
    ASK(&own, GetDeviceInfo, device, what);
    switch (own.size ? index : PROPERTY_COUNT) {
    case DEVICE_NAME:
        for (own.size = strlen(own.data); own.size && own.data[own.size - 1] == ' ';)
            own.size--;
        text_add(&own, " like %s", settings.texts[DEVICE_NAME]);
        return answer_text(&own, room, value, size);
    case DEVICE_VERSION:
        return answer_version(&own, settings.version, room, value, size);
    case DEVICE_OPENCL_C_VERSION:
        return answer_version(&own, settings.language, room, value, size);
    case DEVICE_EXTENSIONS:
        return answer_extensions(&own, room, value, size);
    case DEVICE_OPENCL_C_FEATURES:
        return answer_names(what, &own, room, value, size);
    case DEVICE_MAX_WORK_ITEM_SIZES:
        return answer_item_sizes(&own, room, value, size);
    default:
        free(own.data);
        return real.GetDeviceInfo(device, what, room, value, size);
    }
}

/* A vendor's queries belong to its extensions, which only a GPU of that vendor has. */
static bool is_hidden(handle device, uint32_t what)
{
    struct text own;
    bool has_some = false;
    if (what < FIRST_OF_VENDORS || what > LAST_OF_VENDORS)
        return false;
    ASK(&own, GetDeviceInfo, device, PROPERTY_TABLE[DEVICE_EXTENSIONS].number);
    for (char *name = own.data, *end; !has_some && (end = strchr(name, ' ')); name = end + 1) {
        *end = '\0';
        has_some = *name && !strstr(name, "cl_khr_") && profile_has_extension(name);
    }
    free(own.data);
    return !has_some;
}

int32_t like_GetDeviceInfo(handle device, uint32_t what, ANSWER)
{
    struct text own;
    switch (what) {
    case LIKE_DEVICE_PROFILE:
        return answer(settings.profile, strlen(settings.profile) + 1, room, value, size);
    case LIKE_DEVICE_UNMATCHED:
        return answer_unmatched(device, room, value, size);
    case TYPE:
        return answer(&(uint64_t){TYPE_GPU}, sizeof(uint64_t), room, value, size);
    case HOST_UNIFIED_MEMORY:
        return answer(&(uint32_t){false}, sizeof(uint32_t), room, value, size);
    case BUILT_IN_KERNELS:
        return answer("", 1, room, value, size);
    case NUMERIC_VERSION:
        ASK(&own, GetDeviceInfo, device, what);
        return answer_numeric_version(&own, room, value, size);
    case EXTENSIONS_WITH_VERSION:
    case ILS_WITH_VERSION:
    case BUILT_IN_KERNELS_WITH_VERSION:
    case OPENCL_C_ALL_VERSIONS:
        ASK(&own, GetDeviceInfo, device, what);
        return answer_names(what, &own, room, value, size);
    default:
        break;
    }
    for (enum property_index i = 0; i < PROPERTY_COUNT; i++) {
        if (PROPERTY_TABLE[i].number != what)
            continue;
        if (PROPERTY_TABLE[i].rule == RULE_OWN)
            return answer_own(device, i, room, value, size);
        if (settings.texts[i])
            return answer(&(uint64_t){shown_number(device, i)}, width_of(i), room, value, size);
    }
    return is_hidden(device, what) ? CL_INVALID_VALUE
                                   : real.GetDeviceInfo(device, what, room, value, size);
}
