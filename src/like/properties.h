/* What a profile holds: the device properties that decide whether a program runs. The tool, the
 * probe and the library all read this one table. */
#ifndef LIKE_PROPERTIES_H
#define LIKE_PROPERTIES_H

/* How a property is stored. The last four are text in a profile. */
enum property_type { AS_UINT, AS_ULONG, AS_SIZE, AS_TEXT, AS_SIZES, AS_NAMES, AS_PARTITIONS };

/* What a device reports, given the profile's value and the runtime's. */
enum property_rule {
    RULE_LIMIT,     /* the smaller */
    RULE_ALIGNMENT, /* the larger */
    RULE_FEATURE,   /* a limit that SYCL cannot do without; see like/library/settings.h */
    RULE_BITS,      /* those that both have */
    RULE_SYCL_BITS, /* the same, and SYCL cannot do without them */
    RULE_HINT,      /* the profile's, unless the runtime's is 0 */
    RULE_OWN,       /* library/device.c works it out */
};

/* X(name, number, type, rule, the version of OpenCL before which a device has 0) */
#define PROPERTIES(X)                                                                              \
    X(NAME, 0x102b, AS_TEXT, RULE_OWN, 0)                                                          \
    X(VERSION, 0x102f, AS_TEXT, RULE_OWN, 0)                                                       \
    X(OPENCL_C_VERSION, 0x103d, AS_TEXT, RULE_OWN, 0)                                              \
    X(OPENCL_C_FEATURES, 0x106f, AS_NAMES, RULE_OWN, 0)                                            \
    X(EXTENSIONS, 0x1030, AS_TEXT, RULE_OWN, 0)                                                    \
    X(IL_VERSION, 0x105b, AS_TEXT, RULE_OWN, 0)                                                    \
    X(MAX_WORK_ITEM_SIZES, 0x1005, AS_SIZES, RULE_OWN, 0)                                          \
    X(PARTITION_PROPERTIES, 0x1044, AS_PARTITIONS, RULE_OWN, 0)                                    \
    X(PARTITION_MAX_SUB_DEVICES, 0x1043, AS_UINT, RULE_LIMIT, 0)                                   \
    X(PARTITION_AFFINITY_DOMAIN, 0x1045, AS_ULONG, RULE_BITS, 0)                                   \
    X(MAX_WORK_GROUP_SIZE, 0x1004, AS_SIZE, RULE_LIMIT, 0)                                         \
    X(PREFERRED_WORK_GROUP_SIZE_MULTIPLE, 0x1067, AS_SIZE, RULE_HINT, 0)                           \
    X(NON_UNIFORM_WORK_GROUP_SUPPORT, 0x1065, AS_UINT, RULE_BITS, 200)                             \
    X(WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT, 0x1068, AS_UINT, RULE_SYCL_BITS, 200)               \
    X(MAX_NUM_SUB_GROUPS, 0x105c, AS_UINT, RULE_FEATURE, 0)                                        \
    X(SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS, 0x105d, AS_UINT, RULE_BITS, 200)                     \
    X(GLOBAL_MEM_SIZE, 0x101f, AS_ULONG, RULE_LIMIT, 0)                                            \
    X(MAX_MEM_ALLOC_SIZE, 0x1010, AS_ULONG, RULE_LIMIT, 0)                                         \
    X(MEM_BASE_ADDR_ALIGN, 0x1019, AS_UINT, RULE_ALIGNMENT, 0)                                     \
    X(LOCAL_MEM_TYPE, 0x1022, AS_UINT, RULE_HINT, 0)                                               \
    X(LOCAL_MEM_SIZE, 0x1023, AS_ULONG, RULE_LIMIT, 0)                                             \
    X(MAX_CONSTANT_BUFFER_SIZE, 0x1020, AS_ULONG, RULE_LIMIT, 0)                                   \
    X(MAX_CONSTANT_ARGS, 0x1021, AS_UINT, RULE_LIMIT, 0)                                           \
    X(MAX_PARAMETER_SIZE, 0x1017, AS_SIZE, RULE_LIMIT, 0)                                          \
    X(PRINTF_BUFFER_SIZE, 0x1049, AS_SIZE, RULE_LIMIT, 0)                                          \
    X(MAX_GLOBAL_VARIABLE_SIZE, 0x104d, AS_SIZE, RULE_FEATURE, 200)                                \
    X(GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE, 0x1054, AS_SIZE, RULE_FEATURE, 200)                    \
    X(GENERIC_ADDRESS_SPACE_SUPPORT, 0x1069, AS_UINT, RULE_SYCL_BITS, 200)                         \
    X(SVM_CAPABILITIES, 0x1053, AS_ULONG, RULE_SYCL_BITS, 200)                                     \
    X(ATOMIC_MEMORY_CAPABILITIES, 0x1063, AS_ULONG, RULE_SYCL_BITS, 0)                             \
    X(ATOMIC_FENCE_CAPABILITIES, 0x1064, AS_ULONG, RULE_SYCL_BITS, 0)                              \
    X(SINGLE_FP_CONFIG, 0x101b, AS_ULONG, RULE_BITS, 0)                                            \
    X(DOUBLE_FP_CONFIG, 0x1032, AS_ULONG, RULE_BITS, 0)                                            \
    X(HALF_FP_CONFIG, 0x1033, AS_ULONG, RULE_SYCL_BITS, 0)                                         \
    X(PREFERRED_VECTOR_WIDTH_CHAR, 0x1006, AS_UINT, RULE_HINT, 0)                                  \
    X(PREFERRED_VECTOR_WIDTH_SHORT, 0x1007, AS_UINT, RULE_HINT, 0)                                 \
    X(PREFERRED_VECTOR_WIDTH_INT, 0x1008, AS_UINT, RULE_HINT, 0)                                   \
    X(PREFERRED_VECTOR_WIDTH_LONG, 0x1009, AS_UINT, RULE_HINT, 0)                                  \
    X(PREFERRED_VECTOR_WIDTH_FLOAT, 0x100a, AS_UINT, RULE_HINT, 0)                                 \
    X(PREFERRED_VECTOR_WIDTH_DOUBLE, 0x100b, AS_UINT, RULE_HINT, 0)                                \
    X(PREFERRED_VECTOR_WIDTH_HALF, 0x1034, AS_UINT, RULE_HINT, 0)                                  \
    X(NATIVE_VECTOR_WIDTH_DOUBLE, 0x103b, AS_UINT, RULE_HINT, 0)                                   \
    X(NATIVE_VECTOR_WIDTH_HALF, 0x103c, AS_UINT, RULE_HINT, 0)                                     \
    X(IMAGE_SUPPORT, 0x1016, AS_UINT, RULE_BITS, 0)                                                \
    X(IMAGE2D_MAX_WIDTH, 0x1011, AS_SIZE, RULE_LIMIT, 0)                                           \
    X(IMAGE2D_MAX_HEIGHT, 0x1012, AS_SIZE, RULE_LIMIT, 0)                                          \
    X(IMAGE3D_MAX_WIDTH, 0x1013, AS_SIZE, RULE_LIMIT, 0)                                           \
    X(IMAGE3D_MAX_HEIGHT, 0x1014, AS_SIZE, RULE_LIMIT, 0)                                          \
    X(IMAGE3D_MAX_DEPTH, 0x1015, AS_SIZE, RULE_LIMIT, 0)                                           \
    X(IMAGE_MAX_BUFFER_SIZE, 0x1040, AS_SIZE, RULE_LIMIT, 0)                                       \
    X(IMAGE_MAX_ARRAY_SIZE, 0x1041, AS_SIZE, RULE_LIMIT, 0)                                        \
    X(IMAGE_PITCH_ALIGNMENT, 0x104a, AS_UINT, RULE_ALIGNMENT, 0)                                   \
    X(IMAGE_BASE_ADDRESS_ALIGNMENT, 0x104b, AS_UINT, RULE_ALIGNMENT, 0)                            \
    X(MAX_READ_IMAGE_ARGS, 0x100e, AS_UINT, RULE_LIMIT, 0)                                         \
    X(MAX_WRITE_IMAGE_ARGS, 0x100f, AS_UINT, RULE_LIMIT, 0)                                        \
    X(MAX_READ_WRITE_IMAGE_ARGS, 0x104c, AS_UINT, RULE_LIMIT, 200)                                 \
    X(MAX_SAMPLERS, 0x1018, AS_UINT, RULE_LIMIT, 0)                                                \
    X(PIPE_SUPPORT, 0x1071, AS_UINT, RULE_BITS, 200)                                               \
    X(MAX_PIPE_ARGS, 0x1055, AS_UINT, RULE_LIMIT, 200)                                             \
    X(PIPE_MAX_ACTIVE_RESERVATIONS, 0x1056, AS_UINT, RULE_LIMIT, 200)                              \
    X(PIPE_MAX_PACKET_SIZE, 0x1057, AS_UINT, RULE_LIMIT, 200)                                      \
    X(EXECUTION_CAPABILITIES, 0x1029, AS_ULONG, RULE_BITS, 0)                                      \
    X(QUEUE_ON_HOST_PROPERTIES, 0x102a, AS_ULONG, RULE_SYCL_BITS, 0)                               \
    X(QUEUE_ON_DEVICE_PROPERTIES, 0x104e, AS_ULONG, RULE_BITS, 200)                                \
    X(QUEUE_ON_DEVICE_PREFERRED_SIZE, 0x104f, AS_UINT, RULE_LIMIT, 200)                            \
    X(QUEUE_ON_DEVICE_MAX_SIZE, 0x1050, AS_UINT, RULE_LIMIT, 200)                                  \
    X(MAX_ON_DEVICE_QUEUES, 0x1051, AS_UINT, RULE_LIMIT, 200)                                      \
    X(MAX_ON_DEVICE_EVENTS, 0x1052, AS_UINT, RULE_LIMIT, 200)                                      \
    X(DEVICE_ENQUEUE_CAPABILITIES, 0x1070, AS_ULONG, RULE_BITS, 200)

enum property_index {
#define INDEX(name, ...) DEVICE_##name,
    PROPERTIES(INDEX)
#undef INDEX
        PROPERTY_COUNT
};

static const struct property {
    const char *name;
    unsigned number;
    enum property_type type;
    enum property_rule rule;
    unsigned since;
} PROPERTY_TABLE[] = {
#define ROW(name, ...) {"CL_DEVICE_" #name, __VA_ARGS__},
    PROPERTIES(ROW)
#undef ROW
};

/* An item of a property that is AS_NAMES. */
struct versioned_name {
    unsigned version;
    char name[64];
};

/* The library's file has this in its name, and reads its settings from that name plus the suffix.
 */
#define LIKE_MARK "ocl-setup-like"
#define LIKE_SETTINGS_SUFFIX ".txt"

/* Queries that only the library answers, each with a text. */
enum {
    LIKE_PLATFORM_DRIVER = 0x7ee0, /* the runtime's own library */
    LIKE_DEVICE_PROFILE,           /* "NAME=value", one a line */
    LIKE_DEVICE_UNMATCHED,         /* what the runtime cannot match, one a line */
};

#endif
