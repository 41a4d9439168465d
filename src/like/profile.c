#include "like/profile.h"

#include <stdlib.h>
#include <string.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
#define DIGITS "0123456789"

enum { LONGEST_NAME = 64, LONGEST_WORD = 63, MOST_WORDS = 500, GPU_TYPE = 4 };

static uint64_t number_in(const struct profile *profile, enum property_index index)
{
    return profile->values[index] ? strtoull(profile->values[index], NULL, 10) : 0;
}

static const char *decimal(uint64_t number)
{
    return str_format("%llu", (unsigned long long)number);
}

/* NULL if it is no number. clinfo writes a set of flags as an object that has it too. */
static const char *read_number(const cJSON *value, uint64_t most)
{
    static const char *const NAMED[] = {"CL_NONE", "CL_LOCAL", "CL_GLOBAL"};
    if (json_get(value, "raw"))
        value = json_get(value, "raw");
    const char *text = cJSON_GetStringValue(value);
    for (size_t i = 0; i < COUNT(NAMED); i++)
        if (str_equal(text, NAMED[i]))
            return decimal(i);
    double number = cJSON_IsBool(value)                            ? cJSON_IsTrue(value)
                    : cJSON_IsNumber(value)                        ? value->valuedouble
                    : text && *text && !text[strspn(text, DIGITS)] ? strtod(text, NULL)
                                                                   : -1;
    return number >= 0 ? decimal(number < (double)most ? (uint64_t)number : most) : NULL;
}

/* With `wanted`, it gives that many or NULL. */
static const char *read_sizes(const cJSON *value, size_t wanted)
{
    struct strings sizes = {0}, words = str_split(cJSON_GetStringValue(value), " ");
    const cJSON *items =
        words.count ? cJSON_CreateStringArray(words.items, (int)words.count) : value;
    JSON_EACH (item, items) {
        const char *size = read_number(item, UINT32_MAX);
        if (!size || str_equal(size, "0"))
            return NULL;
        if (sizes.count < (wanted ? wanted : MOST_WORDS))
            list_add(&sizes, size);
    }
    return !wanted || sizes.count == wanted ? str_join(&sizes, " ") : NULL;
}

/* The words of a text, the texts of a list, or the keys of an object. */
static const char *read_words(const cJSON *value)
{
    struct strings kept = {0}, words = str_split(cJSON_GetStringValue(value), " \t\r\n");
    JSON_EACH (item, value)
        if (item->string || cJSON_IsString(item))
            list_add(&words, item->string ? item->string : item->valuestring);
    LIST_EACH (const char, word, &words)
        if (!word[strspn(word, LETTERS ".-")] && strlen(word) <= LONGEST_WORD &&
            kept.count < MOST_WORDS)
            str_list_once(&kept, word);
    return cJSON_IsNumber(value) || cJSON_IsBool(value) ? NULL : str_join(&kept, " ");
}

static const char *read_name(const char *text)
{
    char *name = str_format("%.*s", LONGEST_NAME, text);
    for (char *c = name; *(c += strspn(c, LETTERS " (),._+-[]"));)
        *c = ' ';
    struct strings words = str_split(name, " ");
    return words.count ? str_join(&words, " ") : NULL;
}

static const char *read_version(const char *text, const char *before)
{
    const char *at = text + strcspn(text, DIGITS);
    return *at > '0' && at[1] == '.' && strspn(at + 2, DIGITS) ? str_format("%s %.3s", before, at)
                                                               : NULL;
}

/* NULL if it is malformed. */
static const char *read_value(enum property_index index, const cJSON *value)
{
    const char *text = cJSON_IsString(value) ? value->valuestring : "";
    if (index == DEVICE_NAME)
        return read_name(text);
    if (index == DEVICE_VENDOR)
        return read_name(text) ? read_name(text) : "";
    if (index == DEVICE_VERSION || index == DEVICE_OPENCL_C_VERSION)
        return read_version(text, index == DEVICE_VERSION ? "OpenCL" : "OpenCL C");
    switch (PROPERTY_TABLE[index].type) {
    case AS_TEXT:
    case AS_NAMES:
        return read_words(value);
    case AS_SIZES:
        return read_sizes(value, 3);
    case AS_SIZE_LIST:
        return read_sizes(value, 0);
    case AS_PARTITIONS:
        if (cJSON_IsArray(value))
            return strstr(read_words(value), "PARTITION") ? "1" : "0";
        return read_number(value, 1);
    default:
        return read_number(value, PROPERTY_TABLE[index].type == AS_UINT ? UINT32_MAX : 1ULL << 53);
    }
}

static const cJSON *property_of(const cJSON *device, enum property_index index)
{
    const cJSON *value = json_get(device, PROPERTY_TABLE[index].name);
    const char *board = json_text(device, "CL_DEVICE_BOARD_NAME_AMD");
    if (index == DEVICE_NAME && board && read_name(board))
        return json_get(device, "CL_DEVICE_BOARD_NAME_AMD");
    if (index == DEVICE_QUEUE_ON_HOST_PROPERTIES && !value)
        return json_get(device, "CL_DEVICE_QUEUE_PROPERTIES");
    /* That is how clinfo writes a query that the driver refused. */
    return cJSON_IsNull(value) || json_get(value, "error") ? NULL : value;
}

static void assume(struct profile *profile, enum property_index index, const char *value)
{
    if (!profile->values[index])
        profile->values[index] = value;
}

/* A driver leaves out the queries of what it lacks, and some report widths for it all the same. */
static void settle(struct profile *profile)
{
    const char **values = profile->values, *version = values[DEVICE_VERSION];
    struct strings extensions = str_split(values[DEVICE_EXTENSIONS], " ");
    bool is_old = str_starts(version, "OpenCL 1.");
    assume(profile, DEVICE_OPENCL_C_VERSION,
           read_version(str_starts(version, "OpenCL 3.") ? "1.2" : version, "OpenCL C"));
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
        if (value && (!(profile->values[i] = read_value(i, value)) ||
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

static bool is_gpu(const cJSON *device)
{
    const char *type = read_number(json_get(device, "CL_DEVICE_TYPE"), UINT32_MAX);
    /* A simulator claims every type. */
    return type && (strtoul(type, NULL, 10) & ~1UL) == GPU_TYPE;
}

bool profile_find(const cJSON *json, const struct profile **out, struct err *e)
{
    struct json_list gpus = {0};
    struct strings kinds = {0}, names = {0};
    if (cJSON_IsObject(json_get(json, "like")))
        return profile_parse(json_get(json, "like"), out, e);
    if (json_get(json, PROPERTY_TABLE[DEVICE_NAME].name))
        return profile_parse(json, out, e);
    JSON_EACH (platform, json_get(json, "devices"))
        JSON_EACH (device, json_get(platform, "online"))
            if (is_gpu(device))
                list_add(&gpus, device);
    JSON_EACH (device, json_get(json_get(json, "check"), "devices")) {
        if (json_get(device, "properties"))
            list_add(&gpus, json_get(device, "properties"));
        else if (str_equal(json_text(device, "type"), "GPU"))
            return err_set(e, ERR_USAGE, "this report has no properties of its GPU");
    }
    /* Several cards of one model are one profile. */
    LIST_EACH (const cJSON, gpu, &gpus) {
        const struct profile *one = NULL;
        if (!profile_parse(gpu, &one, e) || !one)
            return false;
        if (!str_listed(&kinds, profile_to_lines(one)))
            list_add(&names, profile_name(one));
        str_list_once(&kinds, profile_to_lines(one));
        *out = one;
    }
    if (kinds.count < 2)
        return kinds.count || err_set(e, ERR_USAGE, "it has no GPU");
    err_set(e, ERR_USAGE, "it has several GPUs: %s", str_join(&names, ", "));
    return err_fix(e, "save only one, with `clinfo --json -d PLATFORM:DEVICE`; `clinfo -l` shows "
                      "their numbers");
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
        return decimal(x & y);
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
        bool varies =
            i == DEVICE_GLOBAL_MEM_SIZE || i == DEVICE_MAX_MEM_ALLOC_SIZE || i == DEVICE_EXTENSIONS;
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
