#include "like/profile.h"

#include "like/values.h"

#include <stdlib.h>
#include <string.h>

static uint64_t number_in(const struct profile *profile, enum property_index index)
{
    return profile->values[index] ? strtoull(profile->values[index], NULL, 10) : 0;
}

static const cJSON *property_of(const cJSON *device, enum property_index index)
{
    /* Prefer AMD's board name, since its device name is only the chip's. The other two keys are
     * what older devices report instead of the usual ones. */
    const char *other = index == DEVICE_NAME                       ? "CL_DEVICE_BOARD_NAME_AMD"
                        : index == DEVICE_QUEUE_ON_HOST_PROPERTIES ? "CL_DEVICE_QUEUE_PROPERTIES"
                        : index == DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE
                            ? "CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE"
                            : NULL;
    const cJSON *value = json_get(device, PROPERTY_TABLE[index].name);
    const cJSON *instead = other ? json_get(device, other) : NULL;
    if (!value_is_missing(index, instead) && value_read(index, instead) &&
        (index == DEVICE_NAME || value_is_missing(index, value)))
        return instead;
    return value_is_missing(index, value) ? NULL : value;
}

const char *profile_name_in(const cJSON *device)
{
    return value_read(DEVICE_NAME, property_of(device, DEVICE_NAME));
}

static void assume(struct profile *profile, enum property_index index, const char *value)
{
    if (!profile->values[index])
        profile->values[index] = value;
}

/* Fills in the values that follow from others. A driver omits the queries for a feature that it
 * lacks, and some drivers report vector widths for types that they lack. */
static void settle(struct profile *profile)
{
    const char **values = profile->values, *version = values[DEVICE_VERSION];
    struct strings extensions = str_split(values[DEVICE_EXTENSIONS], " ");
    bool is_old = str_starts(version, "OpenCL 1.");
    assume(profile, DEVICE_OPENCL_C_VERSION,
           value_version(str_starts(version, "OpenCL 3.") ? "1.2" : version, "OpenCL C"));
    assume(profile, DEVICE_SUB_GROUP_SIZES_INTEL, values[DEVICE_WARP_SIZE_NV]);
    assume(profile, DEVICE_SUB_GROUP_SIZES_INTEL, values[DEVICE_WAVEFRONT_WIDTH_AMD]);
    assume(profile, DEVICE_PARTITION_PROPERTIES, "0");
    assume(profile, DEVICE_EXECUTION_CAPABILITIES, "1");
    if (!strstr(values[DEVICE_EXTENSIONS], "subgroups"))
        assume(profile, DEVICE_MAX_NUM_SUB_GROUPS, "0");
    if (str_equal(values[DEVICE_MAX_PIPE_ARGS], "0"))
        values[DEVICE_PIPE_SUPPORT] = "0";
    if (str_equal(values[DEVICE_MAX_ON_DEVICE_QUEUES], "0"))
        values[DEVICE_DEVICE_ENQUEUE_CAPABILITIES] = "0";
    for (enum property_index i = 0; i < PROPERTY_COUNT; i++) {
        const char *name = PROPERTY_TABLE[i].name;
        if ((is_old && PROPERTY_TABLE[i].since) ||
            (strstr(name, "DOUBLE") && !str_listed(&extensions, "cl_khr_fp64")) ||
            (strstr(name, "HALF") && !str_listed(&extensions, "cl_khr_fp16")) ||
            ((strstr(name, "IMAGE") || i == DEVICE_MAX_SAMPLERS) &&
             str_equal(values[DEVICE_IMAGE_SUPPORT], "0")))
            values[i] = "0";
    }
}

bool profile_parse(const cJSON *device, const struct profile **out, struct err *e)
{
    static const enum property_index NEEDED[] = {DEVICE_NAME, DEVICE_VERSION, DEVICE_EXTENSIONS,
                                                 DEVICE_MAX_WORK_GROUP_SIZE, DEVICE_LOCAL_MEM_SIZE};
    struct profile *profile = MEM_NEW(struct profile);
    for (enum property_index i = 0; i < PROPERTY_COUNT; i++) {
        const cJSON *value = property_of(device, i);
        if (value && (!(profile->values[i] = value_read(i, value)) ||
                      (i == DEVICE_MAX_WORK_GROUP_SIZE && !number_in(profile, i))))
            return err_set(e, ERR_USAGE, "its %s is not a valid value", PROPERTY_TABLE[i].name);
    }
    for (size_t i = 0; i < COUNT(NEEDED); i++)
        if (!profile->values[NEEDED[i]])
            return err_set(e, ERR_USAGE, "it has no %s", PROPERTY_TABLE[NEEDED[i]].name);
    settle(profile);
    *out = profile;
    return true;
}

static const char *stricter(enum property_index index, const struct profile *a,
                            const struct profile *b)
{
    const struct property *property = &PROPERTY_TABLE[index];
    const char *first = a->values[index], *second = b->values[index];
    uint64_t x = number_in(a, index), y = number_in(b, index);
    struct strings mine = str_split(first, " "), theirs = str_split(second, " "), both = {0};
    if (index == DEVICE_VERSION || index == DEVICE_OPENCL_C_VERSION)
        return strcmp(first, second) < 0 ? first : second;
    if (index == DEVICE_VENDOR || index == DEVICE_VENDOR_ID || property->rule == RULE_GIVEN)
        return str_equal(first, second) ? first : NULL;
    if (!first || !second)
        return index == DEVICE_IL_VERSION ? NULL : first ? first : second;
    for (size_t i = 0; i < mine.count; i++) {
        const char *word = mine.items[i];
        if (property->type == AS_SIZES && version_compare(theirs.items[i], word) < 0)
            word = theirs.items[i];
        if (property->type == AS_SIZES || str_listed(&theirs, word))
            list_add(&both, word);
    }
    if (property->rule == RULE_OWN && property->type != AS_PARTITIONS)
        return str_join(&both, " ");
    if (property->rule == RULE_BITS || property->rule == RULE_SYCL_BITS)
        return value_decimal(x & y);
    return (x < y) == (property->rule == RULE_ALIGNMENT) ? second : first;
}

const struct profile *profile_strictest(const struct profile *a, const struct profile *b,
                                        const char *name)
{
    struct profile *profile = MEM_NEW(struct profile);
    for (enum property_index i = 0; i < PROPERTY_COUNT; i++)
        profile->values[i] = i == DEVICE_NAME ? name : stricter(i, a, b);
    settle(profile);
    return profile;
}

bool profile_is_same_card(const struct profile *a, const struct profile *b)
{
    for (enum property_index i = 0; i < PROPERTY_COUNT; i++) {
        bool varies = i == DEVICE_GLOBAL_MEM_SIZE || i == DEVICE_MAX_MEM_ALLOC_SIZE ||
                      i == DEVICE_EXTENSIONS || i == DEVICE_OPENCL_C_FEATURES ||
                      i == DEVICE_KERNEL_EXEC_TIMEOUT_NV;
        if (!varies && a->values[i] && b->values[i] && !str_equal(a->values[i], b->values[i]))
            return false;
    }
    return true;
}

const struct profile *profile_join(const struct profile *profile, const struct profile *more)
{
    struct profile *joined = MEM_COPY(profile);
    for (enum property_index i = 0; i < PROPERTY_COUNT; i++)
        assume(joined, i, more->values[i]);
    return joined;
}

cJSON *profile_to_json(const struct profile *profile)
{
    cJSON *json = profile ? cJSON_CreateObject() : cJSON_CreateNull();
    for (enum property_index i = 0; profile && i < PROPERTY_COUNT; i++)
        if (profile->values[i])
            json_put(json, PROPERTY_TABLE[i].name, profile->values[i]);
    return json;
}

const char *profile_to_lines(const struct profile *profile)
{
    struct buf lines = {0};
    JSON_EACH (item, profile_to_json(profile))
        buf_addf(&lines, "%s=%s\n", item->string, item->valuestring);
    return buf_finish(&lines);
}

const struct profile *profile_from_lines(const char *text)
{
    cJSON *json = cJSON_CreateObject();
    struct strings lines = str_split(text, "\n");
    const struct profile *profile = NULL;
    LIST_EACH (const char, line, &lines)
        if (strchr(line, '='))
            json_put(json, str_before(line, "="), strchr(line, '=') + 1);
    return profile_parse(json, &profile, &(struct err){0}) ? profile : NULL;
}
