#include "like/spelling.h"

#include "like/listing.h"
#include "like/values.h"

#include <string.h>

#define PREFIX "CL_DEVICE_"

enum { LONGEST_KEY = 64, SLIP = 2 /* a key within this many edits of a property is a typo */ };

/* OpenCL's own device queries that a profile has no use for. */
static const char OTHER_QUERIES[] =
    "ADDRESS_BITS AVAILABLE BUILT_IN_KERNELS BUILT_IN_KERNELS_WITH_VERSION COMPILER_AVAILABLE "
    "ENDIAN_LITTLE ERROR_CORRECTION_SUPPORT EXTENSIONS_WITH_VERSION GLOBAL_MEM_CACHELINE_SIZE "
    "GLOBAL_MEM_CACHE_SIZE GLOBAL_MEM_CACHE_TYPE HOST_UNIFIED_MEMORY ILS_WITH_VERSION "
    "LATEST_CONFORMANCE_VERSION_PASSED LINKER_AVAILABLE MAX_CLOCK_FREQUENCY MAX_COMPUTE_UNITS "
    "MAX_WORK_ITEM_DIMENSIONS MIN_DATA_TYPE_ALIGN_SIZE NATIVE_VECTOR_WIDTH_CHAR "
    "NATIVE_VECTOR_WIDTH_FLOAT NATIVE_VECTOR_WIDTH_INT NATIVE_VECTOR_WIDTH_LONG "
    "NATIVE_VECTOR_WIDTH_SHORT NUMERIC_VERSION OPENCL_C_ALL_VERSIONS PARENT_DEVICE PARTITION_TYPE "
    "PLATFORM PREFERRED_GLOBAL_ATOMIC_ALIGNMENT PREFERRED_INTEROP_USER_SYNC "
    "PREFERRED_LOCAL_ATOMIC_ALIGNMENT PREFERRED_PLATFORM_ATOMIC_ALIGNMENT PROFILE "
    "PROFILING_TIMER_RESOLUTION QUEUE_PROPERTIES REFERENCE_COUNT SPIR_VERSIONS TYPE";

static bool is_of_an_extension(const char *name)
{
    static const char *const ENDINGS[] = {"_KHR", "_EXT",  "_NV",  "_AMD",   "_INTEL",
                                          "_ARM", "_QCOM", "_IMG", "_ALTERA"};
    for (size_t i = 0; i < COUNT(ENDINGS); i++)
        if (str_ends(name, ENDINGS[i]))
            return true;
    return false;
}

/* The property that is nearest to a name without PREFIX, if one is within `most` edits. */
static const char *nearest(const char *name, size_t most)
{
    const char *best = NULL;
    for (enum property_index i = 0; i < PROPERTY_COUNT; i++) {
        const char *known = PROPERTY_TABLE[i].name + strlen(PREFIX);
        if (strlen(known) > strlen(name) + most || strlen(name) > strlen(known) + most)
            continue;
        size_t distance = str_distance(name, known);
        if (distance < most || (distance == most && !best)) {
            best = PROPERTY_TABLE[i].name;
            most = distance;
        }
    }
    return best;
}

/* The property that an unknown key was probably meant to be, or NULL if the key is not a typo. */
static const char *meant_by(const char *key, bool is_clinfos, const struct strings *others)
{
    const char *upper = str_upper(str_format("%.*s", LONGEST_KEY, key)), *name = upper;
    size_t start = strlen(PREFIX);
    if (strlen(upper) > start && str_distance(str_slice(upper, start), PREFIX) <= SLIP) {
        const char *gap = strchr(upper + start - SLIP, '_');
        name = gap ? gap + 1 : upper + start;
    } else if (str_starts(upper, "CL_")) {
        name += strlen("CL_");
    }
    /* A plain key such as "name" or "version" is a note, and not a mistyped property. */
    if (str_listed(others, name) || (name == upper && !strchr(name, '_')))
        return NULL;
    /* A newer clinfo may know queries that we do not. */
    bool must_be_known = !is_clinfos && str_starts(upper, PREFIX) && !is_of_an_extension(name);
    return nearest(name, must_be_known ? LONGEST_KEY : SLIP);
}

bool spelling_check(const cJSON *device, struct err *e)
{
    const struct strings others = str_split(OTHER_QUERIES, " ");
    bool is_clinfos = json_get(device, "CL_DRIVER_VERSION");
    if (cJSON_GetArraySize(device) > MOST_KEYS)
        return err_set(e, ERR_USAGE, "its GPU is over the limit of %d properties", MOST_KEYS);
    JSON_EACH (item, device) {
        bool is_property = value_index(item->string) < PROPERTY_COUNT;
        if (is_property && item != json_get(device, item->string)) {
            err_set(e, ERR_USAGE, "it has two values for %s", item->string);
            return err_fix(e, "remove one of them");
        }
        const char *meant = is_property ? NULL : meant_by(item->string, is_clinfos, &others);
        if (meant) {
            err_set(e, ERR_USAGE, "'%s' is not a property; did you mean '%s'?",
                    value_name(item->string), meant);
            return err_fix(e, "correct or remove it; `ocl-setup list --available --json` shows "
                              "whole profiles");
        }
    }
    return true;
}
