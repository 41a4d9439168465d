/* clinfo's text has a label and a value on each line. Pasting often loses the columns, so we take
 * the longest label that a line starts with. A property keeps the first value that it gets. */
#include "like/listing.h"

#include "like/values.h"

#include <string.h>

#define DIGITS "0123456789"
#define NO_BREAK_SPACE "\xc2\xa0"

/* `keys` are property names without CL_DEVICE_. If there are several, the value has a number for
 * each, as in 1024x768. */
struct label {
    const char *text, *keys;
};

static const struct label PLAIN_LABELS[] = {
    {"Device Name", "NAME"},
    {"Device Vendor", "VENDOR"},
    {"Device Vendor ID", "VENDOR_ID"},
    {"Device Version", "VERSION"},
    {"Device OpenCL C Version", "OPENCL_C_VERSION"},
    {"Device OpenCL C features", "OPENCL_C_FEATURES"},
    {"Device Type", "TYPE"},
    {"Device Board Name (AMD)", "BOARD_NAME_AMD"},
    {"Compute Capability (NV)", "COMPUTE_CAPABILITY_MAJOR_NV COMPUTE_CAPABILITY_MINOR_NV"},
    {"Max number of sub-devices", "PARTITION_MAX_SUB_DEVICES"},
    {"Supported partition types", "PARTITION_PROPERTIES"},
    {"Supported affinity domains", "PARTITION_AFFINITY_DOMAIN"},
    {"Supported affinity domains (ext)", "AFFINITY_DOMAINS_EXT"},
    {"Max work item sizes", "MAX_WORK_ITEM_SIZES"},
    {"Max work group size", "MAX_WORK_GROUP_SIZE"},
    {"Max work group size (AMD)", "MAX_WORK_GROUP_SIZE_AMD"},
    {"Preferred work group size multiple", "PREFERRED_WORK_GROUP_SIZE_MULTIPLE"},
    {"Preferred work group size multiple (device)", "PREFERRED_WORK_GROUP_SIZE_MULTIPLE"},
    {"Preferred work group size multiple (kernel)", "PREFERRED_WORK_GROUP_SIZE_MULTIPLE"},
    {"Warp size (NV)", "WARP_SIZE_NV"},
    {"Wavefront width (AMD)", "WAVEFRONT_WIDTH_AMD"},
    {"Max sub-groups per work group", "MAX_NUM_SUB_GROUPS"},
    {"Sub-group sizes (Intel)", "SUB_GROUP_SIZES_INTEL"},
    {"char", "PREFERRED_VECTOR_WIDTH_CHAR NATIVE_VECTOR_WIDTH_CHAR"},
    {"short", "PREFERRED_VECTOR_WIDTH_SHORT NATIVE_VECTOR_WIDTH_SHORT"},
    {"int", "PREFERRED_VECTOR_WIDTH_INT NATIVE_VECTOR_WIDTH_INT"},
    {"long", "PREFERRED_VECTOR_WIDTH_LONG NATIVE_VECTOR_WIDTH_LONG"},
    {"half", "PREFERRED_VECTOR_WIDTH_HALF NATIVE_VECTOR_WIDTH_HALF"},
    {"float", "PREFERRED_VECTOR_WIDTH_FLOAT NATIVE_VECTOR_WIDTH_FLOAT"},
    {"double", "PREFERRED_VECTOR_WIDTH_DOUBLE NATIVE_VECTOR_WIDTH_DOUBLE"},
    {"Half-precision Floating-point support", "HALF_FP_CONFIG"},
    {"Single-precision Floating-point support", "SINGLE_FP_CONFIG"},
    {"Double-precision Floating-point support", "DOUBLE_FP_CONFIG"},
    {"Global memory size", "GLOBAL_MEM_SIZE"},
    {"Max memory allocation", "MAX_MEM_ALLOC_SIZE"},
    {"Integrated memory (NV)", "INTEGRATED_MEMORY_NV"},
    {"Shared Virtual Memory (SVM) capabilities", "SVM_CAPABILITIES"},
    {"Alignment of base address", "MEM_BASE_ADDR_ALIGN"},
    {"Atomic memory capabilities", "ATOMIC_MEMORY_CAPABILITIES"},
    {"Atomic fence capabilities", "ATOMIC_FENCE_CAPABILITIES"},
    {"Max size for global variable", "MAX_GLOBAL_VARIABLE_SIZE"},
    {"Preferred total size of global vars", "GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE"},
    {"Image support", "IMAGE_SUPPORT"},
    {"Max number of samplers per kernel", "MAX_SAMPLERS"},
    {"Max size for 1D images from buffer", "IMAGE_MAX_BUFFER_SIZE"},
    {"Max 1D or 2D image array size", "IMAGE_MAX_ARRAY_SIZE"},
    {"Base address alignment for 2D image buffers", "IMAGE_BASE_ADDRESS_ALIGNMENT"},
    {"Pitch alignment for 2D image buffers", "IMAGE_PITCH_ALIGNMENT"},
    {"Max 2D image size", "IMAGE2D_MAX_WIDTH IMAGE2D_MAX_HEIGHT"},
    {"Max 3D image size", "IMAGE3D_MAX_WIDTH IMAGE3D_MAX_HEIGHT IMAGE3D_MAX_DEPTH"},
    {"Max number of read image args", "MAX_READ_IMAGE_ARGS"},
    {"Max number of write image args", "MAX_WRITE_IMAGE_ARGS"},
    {"Max number of read/write image args", "MAX_READ_WRITE_IMAGE_ARGS"},
    {"Pipe support", "PIPE_SUPPORT"},
    {"Max number of pipe args", "MAX_PIPE_ARGS"},
    {"Max active pipe reservations", "PIPE_MAX_ACTIVE_RESERVATIONS"},
    {"Max pipe packet size", "PIPE_MAX_PACKET_SIZE"},
    {"Local memory type", "LOCAL_MEM_TYPE"},
    {"Local memory size", "LOCAL_MEM_SIZE"},
    {"Registers per block (NV)", "REGISTERS_PER_BLOCK_NV"},
    {"Max number of constant args", "MAX_CONSTANT_ARGS"},
    {"Max constant buffer size", "MAX_CONSTANT_BUFFER_SIZE"},
    {"Generic address space support", "GENERIC_ADDRESS_SPACE_SUPPORT"},
    {"Max size of kernel argument", "MAX_PARAMETER_SIZE"},
    {"Queue properties", "QUEUE_ON_HOST_PROPERTIES"},
    {"Queue properties (on host)", "QUEUE_ON_HOST_PROPERTIES"},
    {"Device enqueue capabilities", "DEVICE_ENQUEUE_CAPABILITIES"},
    {"Queue properties (on device)", "QUEUE_ON_DEVICE_PROPERTIES"},
    {"Preferred size", "QUEUE_ON_DEVICE_PREFERRED_SIZE"},
    {"Max size", "QUEUE_ON_DEVICE_MAX_SIZE"},
    {"Max queues on device", "MAX_ON_DEVICE_QUEUES"},
    {"Max events on device", "MAX_ON_DEVICE_EVENTS"},
    {"Execution capabilities", "EXECUTION_CAPABILITIES"},
    {"Non-uniform work-groups", "NON_UNIFORM_WORK_GROUP_SUPPORT"},
    {"Work-group collective functions", "WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT"},
    {"Sub-group independent forward progress", "SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS"},
    {"Kernel execution timeout (NV)", "KERNEL_EXEC_TIMEOUT_NV"},
    {"Concurrent copy and kernel execution (NV)", "GPU_OVERLAP_NV"},
    {"IL version", "IL_VERSION"},
    {"printf() buffer size", "PRINTF_BUFFER_SIZE"},
    {"Device Extensions", "EXTENSIONS"},
    {"Device Extensions with Version", "EXTENSIONS_WITH_VERSION"},
    {0},
};

/* AMD's drivers come with another program called clinfo. */
static const struct label AMD_LABELS[] = {
    {"Device Type:", "TYPE"},
    {"Vendor ID:", "VENDOR_ID"},
    {"Board name:", "BOARD_NAME_AMD"},
    {"Max work items[0]:", "MAX_WORK_ITEM_SIZES"},
    {"Max work group size:", "MAX_WORK_GROUP_SIZE"},
    {"Preferred vector width char:", "PREFERRED_VECTOR_WIDTH_CHAR"},
    {"Preferred vector width short:", "PREFERRED_VECTOR_WIDTH_SHORT"},
    {"Preferred vector width int:", "PREFERRED_VECTOR_WIDTH_INT"},
    {"Preferred vector width long:", "PREFERRED_VECTOR_WIDTH_LONG"},
    {"Preferred vector width float:", "PREFERRED_VECTOR_WIDTH_FLOAT"},
    {"Preferred vector width double:", "PREFERRED_VECTOR_WIDTH_DOUBLE"},
    {"Native vector width double:", "NATIVE_VECTOR_WIDTH_DOUBLE"},
    {"Max memory allocation:", "MAX_MEM_ALLOC_SIZE"},
    {"Image support:", "IMAGE_SUPPORT"},
    {"Max number of images read arguments:", "MAX_READ_IMAGE_ARGS"},
    {"Max number of images write arguments:", "MAX_WRITE_IMAGE_ARGS"},
    {"Max image 2D width:", "IMAGE2D_MAX_WIDTH"},
    {"Max image 2D height:", "IMAGE2D_MAX_HEIGHT"},
    {"Max image 3D width:", "IMAGE3D_MAX_WIDTH"},
    {"Max image 3D height:", "IMAGE3D_MAX_HEIGHT"},
    {"Max image 3D depth:", "IMAGE3D_MAX_DEPTH"},
    {"Max samplers within kernel:", "MAX_SAMPLERS"},
    {"Max size of kernel argument:", "MAX_PARAMETER_SIZE"},
    {"Alignment (bits) of base address:", "MEM_BASE_ADDR_ALIGN"},
    {"Single precision floating point capability", "SINGLE_FP_CONFIG"},
    {"Global memory size:", "GLOBAL_MEM_SIZE"},
    {"Constant buffer size:", "MAX_CONSTANT_BUFFER_SIZE"},
    {"Max number of constant args:", "MAX_CONSTANT_ARGS"},
    {"Local memory type:", "LOCAL_MEM_TYPE"},
    {"Local memory size:", "LOCAL_MEM_SIZE"},
    {"Max pipe arguments:", "MAX_PIPE_ARGS"},
    {"Max pipe active reservations:", "PIPE_MAX_ACTIVE_RESERVATIONS"},
    {"Max pipe packet size:", "PIPE_MAX_PACKET_SIZE"},
    {"Max global variable size:", "MAX_GLOBAL_VARIABLE_SIZE"},
    {"Max global variable preferred total size:", "GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE"},
    {"Max read/write image args:", "MAX_READ_WRITE_IMAGE_ARGS"},
    {"Max on device events:", "MAX_ON_DEVICE_EVENTS"},
    {"Queue on device max size:", "QUEUE_ON_DEVICE_MAX_SIZE"},
    {"Max on device queues:", "MAX_ON_DEVICE_QUEUES"},
    {"Queue on device preferred size:", "QUEUE_ON_DEVICE_PREFERRED_SIZE"},
    {"SVM capabilities:", "SVM_CAPABILITIES"},
    {"Kernel Preferred work group size multiple:", "PREFERRED_WORK_GROUP_SIZE_MULTIPLE"},
    {"Execution capabilities:", "EXECUTION_CAPABILITIES"},
    {"Queue properties:", "QUEUE_ON_HOST_PROPERTIES"},
    {"Queue on Host properties:", "QUEUE_ON_HOST_PROPERTIES"},
    {"Queue on Device properties:", "QUEUE_ON_DEVICE_PROPERTIES"},
    {"Name:", "NAME"},
    {"Vendor:", "VENDOR"},
    {"Device OpenCL C version:", "OPENCL_C_VERSION"},
    {"Version:", "VERSION"},
    {"Extensions:", "EXTENSIONS"},
    {0},
};

struct reader {
    struct listed_device_list devices;
    const char *platform;
    bool is_aside; /* in a section to skip: the loader's, or repeated or offline devices */
    cJSON *device; /* the one that is being read, or NULL */
    size_t keys;   /* how many keys it has */
    const struct label *labels; /* the labels of its listing's format; NULL for --raw */
    /* The last property, which the next lines may add to. */
    cJSON *open;
    enum property_index open_index;
    struct buf open_text;
    uint64_t open_flags;
};

/* The value, if the line has that label. */
static const char *after(const char *line, const char *label)
{
    size_t length = strlen(label);
    if (strncmp(line, label, length) != 0 || !strchr(" :=", line[length]))
        return NULL;
    return line + length + strspn(line + length, " :=");
}

static void close_property(struct reader *r)
{
    if (r->open)
        r->open->valuestring =
            str_copy(r->open_flags ? value_decimal(r->open_flags) : r->open_text.data);
    buf_release(&r->open_text);
    r->open = NULL;
    r->open_flags = 0;
}

static void put(struct reader *r, const char *key, const char *value)
{
    close_property(r);
    if (r->keys > MOST_KEYS || json_get(r->device, key))
        return;
    r->keys++;
    r->open = cJSON_AddStringToObject(r->device, key, "");
    r->open_index = value_index(key);
    buf_adds(&r->open_text, value);
}

/* "49152" from "49152 (48KiB)" or "49152 bytes". Any other unit stays, and is an error later. */
static const char *without_unit(const char *value)
{
    static const char *const UNITS[] = {" (", " bits", " bytes", " pixels", " images"};
    size_t digits = strspn(value, DIGITS);
    for (size_t i = 0; digits && i < COUNT(UNITS); i++)
        if (str_starts(value + digits, UNITS[i]))
            return str_slice(value, digits);
    return value;
}

static void put_labelled(struct reader *r, const char *keys, const char *value)
{
    bool is_several = strchr(keys, ' ');
    for (; *keys; keys += strcspn(keys, " "), keys += *keys == ' ') {
        char key[64] = "CL_DEVICE_";
        memcpy(key + strlen(key), keys, strcspn(keys, " "));
        size_t digits = strspn(value, DIGITS);
        if (json_get(r->device, key))
            continue;
        if (is_several && digits) {
            put(r, key, str_slice(value, digits));
            value += digits + strspn(value + digits, "x./ ");
        } else if (value_has_flags(value_index(key)) && *value == '(') {
            put(r, key, ""); /* a heading, such as "(core)"; its flags follow */
        } else {
            put(r, key, without_unit(value));
        }
    }
}

/* Takes a line such as "Profiling Yes". */
static bool add_flag(struct reader *r, char *line)
{
    char *answer = strrchr(line, ' '), *end = answer;
    if (!answer || !(str_equal(answer, " Yes") || str_equal(answer, " No")))
        return false;
    while (end > line && strchr(" :", end[-1]))
        end--;
    char kept = *end;
    *end = '\0';
    uint64_t bit = value_flag(r->open_index, line);
    *end = kept;
    r->open_flags |= str_equal(answer, " Yes") ? bit : 0;
    return bit != 0;
}

/* Takes a line that continues a list: its next item, or the rest of a line that was wrapped. */
static bool add_more(struct reader *r, const char *line)
{
    const char *more = NULL;
    if (r->open_index == DEVICE_MAX_WORK_ITEM_SIZES && str_starts(line, "Max work items["))
        more = strrchr(line, ' ');
    else if (r->open_index == DEVICE_EXTENSIONS || r->open_index == DEVICE_OPENCL_C_FEATURES)
        more = str_starts(line, "cl_") || str_starts(line, "__") ? line : NULL;
    else if (r->open_index == DEVICE_IL_VERSION)
        more = str_starts(line, "SPIR-V_") ? line : NULL;
    if (more)
        buf_addf(&r->open_text, " %s", more);
    return more != NULL;
}

static void read_property(struct reader *r, const char *line)
{
    const struct label *best = NULL;
    if (!r->labels && str_starts(line, "CL_") && r->keys <= MOST_KEYS) {
        const char *key = str_before(line, " :=");
        put(r, key, after(line, key));
    }
    for (const struct label *label = r->labels; label && label->text; label++)
        if (*line == *label->text && after(line, label->text) &&
            (!best || strlen(label->text) > strlen(best->text)))
            best = label;
    if (best)
        put_labelled(r, best->keys, after(line, best->text));
}

static void start_device(struct reader *r, const struct label *labels)
{
    r->device = cJSON_CreateObject();
    r->keys = 0;
    r->labels = labels;
    list_add(&r->devices, MEM_COPY((&(struct listed_device){r->device, r->platform})));
}

static void read_line(struct reader *r, char *line)
{
    if (r->open && (add_flag(r, line) || add_more(r, line)))
        return;
    close_property(r);
    const char *platform = after(line, "Platform Name");
    if (platform || (platform = after(line, "CL_PLATFORM_NAME"))) {
        r->platform = str_copy(platform);
        r->device = NULL;
    } else if (after(line, "NULL platform behavior") || after(line, "Number of offline devices") ||
               after(line, "#OFFDEVICES") || str_starts(line, "CL_ICDL_")) {
        r->is_aside = true;
        r->device = NULL;
    } else if (after(line, "Number of devices") || after(line, "#DEVICES")) {
        r->is_aside = false;
    } else if (r->is_aside) {
        return;
    } else if (after(line, "CL_DEVICE_NAME")) {
        start_device(r, NULL);
    } else if (after(line, PLAIN_LABELS->text)) {
        start_device(r, PLAIN_LABELS);
    } else if (after(line, AMD_LABELS->text)) {
        start_device(r, AMD_LABELS);
    }
    if (r->device)
        read_property(r, line);
}

/* Copies the line with one space between words, and none at either end. */
static void copy_line(struct buf *line, const char *text, const char *end)
{
    bool has_gap = false;
    line->size = 0;
    buf_add(line, "", 0);
    for (; text < end; text++) {
        bool is_wide = str_starts(text, NO_BREAK_SPACE);
        if (is_wide || *text == ' ' || *text == '\t') {
            has_gap = line->size > 0;
            text += is_wide;
            continue;
        }
        buf_add(line, " ", has_gap);
        buf_add(line, text, 1);
        has_gap = false;
    }
}

/* Skips a quoted message's marks, a CI log's timestamp, and the "[NV/0]" of --raw. */
static char *past_prefixes(char *line)
{
    line += strspn(line, "> `");
    size_t length = strcspn(line, " ");
    if (strspn(line, DIGITS "-T:.Z") == length && line[length])
        line += length + 1;
    char *bracket = *line == '[' ? strchr(line, ']') : NULL;
    return bracket ? bracket + 1 + (bracket[1] == ' ') : line;
}

struct listed_device_list listing_from_text(const char *text)
{
    struct reader reader = {0};
    struct buf line = {0};
    while (*(text += strspn(text, "\r\n")) && reader.devices.count <= MOST_DEVICES) {
        const char *end = text + strcspn(text, "\r\n");
        copy_line(&line, text, end);
        if (*past_prefixes(line.data))
            read_line(&reader, past_prefixes(line.data));
        text = end;
    }
    close_property(&reader);
    buf_release(&line);
    return reader.devices;
}
