#include "like/values.h"

#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdefABCDEF"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_" DIGITS
#define SPACES " \t\r\n"

enum { LONGEST_NAME = 64, LONGEST_WORD = 63, MOST_WORDS = 500 };

/* A flag's names: in `clinfo --raw`, in plain clinfo, and in AMD's program of the same name. Each
 * list is in the order of the bits. */
struct flag {
    const char *names[3];
};

static const struct flag TYPES[] = {
    {{"CL_DEVICE_TYPE_DEFAULT", "Default"}}, {{"CL_DEVICE_TYPE_CPU", "CPU"}},
    {{"CL_DEVICE_TYPE_GPU", "GPU"}},         {{"CL_DEVICE_TYPE_ACCELERATOR", "Accelerator"}},
    {{"CL_DEVICE_TYPE_CUSTOM", "Custom"}},
};
static const struct flag DOMAINS[] = {
    {{"CL_DEVICE_AFFINITY_DOMAIN_NUMA", "NUMA"}},
    {{"CL_DEVICE_AFFINITY_DOMAIN_L4_CACHE", "L4 cache"}},
    {{"CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE", "L3 cache"}},
    {{"CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE", "L2 cache"}},
    {{"CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE", "L1 cache"}},
    {{"CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE", "next partitionable"}},
};
static const struct flag SHARING[] = {
    {{"CL_DEVICE_SVM_COARSE_GRAIN_BUFFER", "Coarse-grained buffer sharing", "Coarse grain buffer"}},
    {{"CL_DEVICE_SVM_FINE_GRAIN_BUFFER", "Fine-grained buffer sharing", "Fine grain buffer"}},
    {{"CL_DEVICE_SVM_FINE_GRAIN_SYSTEM", "Fine-grained system sharing", "Fine grain system"}},
    {{"CL_DEVICE_SVM_ATOMICS", "Atomics"}},
};
static const struct flag ATOMICS[] = {
    {{"CL_DEVICE_ATOMIC_ORDER_RELAXED", "relaxed"}},
    {{"CL_DEVICE_ATOMIC_ORDER_ACQ_REL", "acquire/release"}},
    {{"CL_DEVICE_ATOMIC_ORDER_SEQ_CST", "sequentially-consistent"}},
    {{"CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM", "work-item scope"}},
    {{"CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP", "work-group scope"}},
    {{"CL_DEVICE_ATOMIC_SCOPE_DEVICE", "device scope"}},
    {{"CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES", "all-devices scope"}},
};
static const struct flag ARITHMETIC[] = {
    {{"CL_FP_DENORM", "Denormals", "Denorms"}},
    {{"CL_FP_INF_NAN", "Infinity and NANs", "Quiet NaNs"}},
    {{"CL_FP_ROUND_TO_NEAREST", "Round to nearest", "Round to nearest even"}},
    {{"CL_FP_ROUND_TO_ZERO", "Round to zero"}},
    {{"CL_FP_ROUND_TO_INF", "Round to infinity", "Round to +ve and infinity"}},
    {{"CL_FP_FMA", "IEEE754-2008 fused multiply-add"}},
    {{"CL_FP_SOFT_FLOAT", "Support is emulated in software"}},
    {{"CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT", "Correctly-rounded divide and sqrt operations"}},
};
static const struct flag EXECUTION[] = {
    {{"CL_EXEC_KERNEL", "Run OpenCL kernels", "Execute OpenCL kernels"}},
    {{"CL_EXEC_NATIVE_KERNEL", "Run native kernels", "Execute native function"}},
};
static const struct flag QUEUES[] = {
    {{"CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE", "Out-of-order execution", "Out-of-Order"}},
    {{"CL_QUEUE_PROFILING_ENABLE", "Profiling"}},
};
static const struct flag ENQUEUEING[] = {
    {{"CL_DEVICE_QUEUE_SUPPORTED", "supported"}},
    {{"CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT", "replaceable default queue"}},
};

static const struct flag_set {
    const struct flag *flags;
    size_t count;
} FLAGS[PROPERTY_COUNT] = {
    [DEVICE_PARTITION_AFFINITY_DOMAIN] = {DOMAINS, COUNT(DOMAINS)},
    [DEVICE_SVM_CAPABILITIES] = {SHARING, COUNT(SHARING)},
    [DEVICE_ATOMIC_MEMORY_CAPABILITIES] = {ATOMICS, COUNT(ATOMICS)},
    [DEVICE_ATOMIC_FENCE_CAPABILITIES] = {ATOMICS, COUNT(ATOMICS)},
    [DEVICE_SINGLE_FP_CONFIG] = {ARITHMETIC, COUNT(ARITHMETIC)},
    /* The last flag is for single precision only. */
    [DEVICE_DOUBLE_FP_CONFIG] = {ARITHMETIC, COUNT(ARITHMETIC) - 1},
    [DEVICE_HALF_FP_CONFIG] = {ARITHMETIC, COUNT(ARITHMETIC) - 1},
    [DEVICE_EXECUTION_CAPABILITIES] = {EXECUTION, COUNT(EXECUTION)},
    [DEVICE_QUEUE_ON_HOST_PROPERTIES] = {QUEUES, COUNT(QUEUES)},
    [DEVICE_QUEUE_ON_DEVICE_PROPERTIES] = {QUEUES, COUNT(QUEUES)},
    [DEVICE_DEVICE_ENQUEUE_CAPABILITIES] = {ENQUEUEING, COUNT(ENQUEUEING)},
};

enum property_index value_index(const char *name)
{
    enum property_index index = 0;
    while (index < PROPERTY_COUNT && !str_equal(PROPERTY_TABLE[index].name, name))
        index++;
    return index;
}

const char *value_decimal(uint64_t number)
{
    return str_format("%llu", (unsigned long long)number);
}

static bool is_not_available(const char *text)
{
    return str_equal(text, "(n/a)") || str_equal(text, "n/a");
}

static bool number_from_text(const char *text, uint64_t *out)
{
    static const struct {
        const char *word;
        unsigned number;
    } NAMED[] = {{"CL_FALSE", 0},   {"No", 0},        {"false", 0}, {"CL_TRUE", 1},  {"Yes", 1},
                 {"true", 1},       {"CL_NONE", 0},   {"None", 0},  {"CL_LOCAL", 1}, {"Local", 1},
                 {"Scratchpad", 1}, {"CL_GLOBAL", 2}, {"Global", 2}};
    for (size_t i = 0; i < COUNT(NAMED); i++)
        if (str_equal(text, NAMED[i].word)) {
            *out = NAMED[i].number;
            return true;
        }
    /* AMD's clinfo writes 0x1002 as 1002h. */
    bool has_prefix = str_starts(text, "0x"), has_suffix = str_ends(text, "h");
    const char *digits = has_prefix ? text + 2 : text;
    size_t length = strspn(digits, has_prefix || has_suffix ? HEX_DIGITS : DIGITS);
    *out = strtoull(digits, NULL, has_prefix || has_suffix ? 16 : 10);
    return length && !digits[length + has_suffix];
}

/* Reads a number, and caps it at `most`. */
static bool number_from(const cJSON *value, uint64_t most, uint64_t *out)
{
    if (cJSON_IsBool(value))
        *out = cJSON_IsTrue(value) != 0;
    else if (cJSON_IsNumber(value) && value->valuedouble >= 0)
        *out = value->valuedouble < (double)most ? (uint64_t)value->valuedouble : most;
    else if (!cJSON_IsString(value) || !number_from_text(value->valuestring, out))
        return false;
    *out = *out < most ? *out : most;
    return true;
}

static bool add_pieces(struct strings *pieces, const char *text, const char *separators)
{
    while (*(text += strspn(text, separators))) {
        if (pieces->count == MOST_WORDS)
            return false;
        list_add(pieces, str_before(text, separators));
        text += strcspn(text, separators);
    }
    return true;
}

/* Splits a string, a list's items or an object's keys into pieces. Fails if there are too many. */
static bool pieces_of(const cJSON *value, const char *separators, struct strings *out)
{
    if (cJSON_IsString(value))
        return is_not_available(value->valuestring) ||
               add_pieces(out, value->valuestring, separators);
    JSON_EACH (item, value) {
        const char *text = item->string ? item->string : cJSON_GetStringValue(item);
        uint64_t number = 0;
        if (!text && !number_from(item, UINT32_MAX, &number))
            return false;
        if (!add_pieces(out, text ? text : value_decimal(number), separators))
            return false;
    }
    return cJSON_IsArray(value) || cJSON_IsObject(value);
}

static uint64_t flag_in(const struct flag_set *set, const char *name)
{
    for (size_t bit = 0; bit < set->count; bit++)
        for (size_t i = 0; i < COUNT(set->flags->names); i++)
            if (str_equal(name, set->flags[bit].names[i]))
                return 1ULL << bit;
    return 0;
}

bool value_has_flags(enum property_index index)
{
    return index < PROPERTY_COUNT && FLAGS[index].count;
}

uint64_t value_flag(enum property_index index, const char *name)
{
    return value_has_flags(index) ? flag_in(&FLAGS[index], name) : 0;
}

/* Only some of clinfo's formats show the bits that have no name. Drop those bits, so that all
 * formats give the same profile. */
static bool flags_from(const struct flag_set *set, const cJSON *value, uint64_t *out)
{
    struct strings names = {0};
    if (number_from(value, UINT32_MAX, out))
        return true;
    *out = 0;
    if (json_get(value, "raw") ? !number_from(json_get(value, "raw"), 1ULL << 53, out)
                               : !pieces_of(value, "|,", &names))
        return false;
    LIST_EACH (const char, piece, &names) {
        const char *name = str_trim(piece);
        uint64_t bits = flag_in(set, name);
        if (!bits && !number_from_text(name, &bits))
            return false;
        *out |= bits;
    }
    *out &= (1ULL << set->count) - 1;
    return true;
}

bool value_is_gpu(const cJSON *type)
{
    uint64_t bits = 0;
    return flags_from(&(struct flag_set){TYPES, COUNT(TYPES)}, type, &bits) &&
           (bits & ~(uint64_t)CL_DEVICE_TYPE_DEFAULT) == CL_DEVICE_TYPE_GPU;
}

/* If `wanted` is not 0, it returns exactly that many sizes, or NULL if there are fewer. */
static const char *read_sizes(const cJSON *value, size_t wanted)
{
    struct strings sizes = {0}, words = {0};
    uint64_t size = 0;
    if (!wanted && cJSON_IsNumber(value))
        return number_from(value, UINT32_MAX, &size) && size ? value_decimal(size) : NULL;
    if (!pieces_of(value, SPACES ",x", &words))
        return NULL;
    LIST_EACH (const char, word, &words) {
        if (!number_from_text(word, &size) || !size)
            return NULL;
        if (!wanted || sizes.count < wanted)
            list_add(&sizes, value_decimal(size < UINT32_MAX ? size : UINT32_MAX));
    }
    return !wanted || sizes.count == wanted ? str_join(&sizes, " ") : NULL;
}

/* clinfo's text puts a version after each name, as "name:0x400000" or "name 0x400000 (1.0.0)". */
static const char *read_words(const cJSON *value)
{
    struct strings kept = {0}, words = {0};
    if (!pieces_of(value, SPACES ",;:", &words))
        return NULL;
    LIST_EACH (const char, word, &words)
        if (!word[strspn(word, LETTERS ".-")] && !strchr(DIGITS, *word) &&
            strlen(word) <= LONGEST_WORD)
            list_add(&kept, word);
    kept = str_unique(&kept);
    return str_join(&kept, " ");
}

/* A profile keeps only whether the device can be divided into sub-devices. */
static const char *read_partitions(const cJSON *value)
{
    struct strings ways = {0};
    uint64_t number = 0;
    if (number_from(value, 1, &number))
        return value_decimal(number);
    if (!pieces_of(value, SPACES ",|", &ways))
        return NULL;
    LIST_EACH (const char, way, &ways)
        if (strstr(way, "PARTITION") || str_equal(way, "equally") || str_equal(way, "by"))
            return "1";
    return "0";
}

const char *value_name(const char *text)
{
    char *name = str_format("%.*s", LONGEST_NAME, text ? text + strspn(text, SPACES) : "");
    for (char *c = name; *(c += strspn(c, LETTERS " (),._+-[]"));)
        *c = ' ';
    struct strings words = str_split(name, " ");
    return words.count ? str_join(&words, " ") : NULL;
}

const char *value_version(const char *text, const char *before)
{
    const char *at = text + strcspn(text, DIGITS);
    return *at > '0' && at[1] == '.' && strspn(at + 2, DIGITS) ? str_format("%s %.3s", before, at)
                                                               : NULL;
}

bool value_is_missing(enum property_index index, const cJSON *value)
{
    const char *text = cJSON_GetStringValue(value);
    enum property_type type = PROPERTY_TABLE[index].type;
    bool is_list = value_has_flags(index) || type == AS_NAMES || type == AS_PARTITIONS ||
                   type == AS_SIZE_LIST || index == DEVICE_EXTENSIONS || index == DEVICE_IL_VERSION;
    /* PoCL takes sub-groups of any size, and says so with a list from 0 to several thousand. */
    if (type == AS_SIZE_LIST &&
        (text ? *text == '0' : cJSON_GetNumberValue(cJSON_GetArrayItem(value, 0)) == 0))
        return true;
    /* An error reads "<printDeviceInfo:5: get CL_DEVICE_NAME : error -30>". */
    return !value || cJSON_IsNull(value) || json_get(value, "error") || (text && *text == '<') ||
           (!is_list && is_not_available(text));
}

const char *value_read(enum property_index index, const cJSON *value)
{
    const char *text = cJSON_IsString(value) ? value->valuestring : "";
    enum property_type type = PROPERTY_TABLE[index].type;
    uint64_t number = 0;
    if (index == DEVICE_NAME)
        return value_name(text);
    if (index == DEVICE_VENDOR)
        return value_name(text) ? value_name(text) : "";
    if (index == DEVICE_VERSION || index == DEVICE_OPENCL_C_VERSION)
        return value_version(text, index == DEVICE_VERSION ? "OpenCL" : "OpenCL C");
    if (type == AS_TEXT || type == AS_NAMES)
        return read_words(value);
    if (type == AS_SIZES || type == AS_SIZE_LIST)
        return read_sizes(value, type == AS_SIZES ? 3 : 0);
    if (type == AS_PARTITIONS)
        return read_partitions(value);
    bool ok = value_has_flags(index)
                  ? flags_from(&FLAGS[index], value, &number)
                  : number_from(value, type == AS_UINT ? UINT32_MAX : 1ULL << 53, &number);
    return ok ? value_decimal(number) : NULL;
}
