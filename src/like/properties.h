/* What a profile holds: the device properties that decide whether a program runs. The tool, the
 * probe and the layer all read this one table. */
#ifndef LIKE_PROPERTIES_H
#define LIKE_PROPERTIES_H

#include "like/khronos.h"

/* How a property is stored. The last five are text in a profile. */
enum property_type {
    AS_UINT,
    AS_ULONG,
    AS_SIZE,
    AS_TEXT,
    AS_SIZES,
    AS_SIZE_LIST,
    AS_NAMES,
    AS_PARTITIONS
};

/* How the layer works out the value to report, from the profile's value and the runtime's. */
enum property_rule {
    RULE_LIMIT,     /* the smaller */
    RULE_ALIGNMENT, /* the larger */
    RULE_FEATURE,   /* the smaller, but not for SYCL or OpenMP; see guest/layer/client.h */
    RULE_BITS,      /* the bits that both have */
    RULE_SYCL_BITS, /* the same, but not for SYCL or OpenMP */
    RULE_HINT,      /* the profile's, unless the runtime's is 0 */
    RULE_OWN,       /* guest/layer/limits/queries.c works it out */
    RULE_GIVEN,     /* the profile's; if it has none, the query fails */
};

/* X(name, type, rule, since). If `since` is set, a device of an older OpenCL version has 0. */
#define PROPERTIES(X)                                                                              \
    X(NAME, AS_TEXT, RULE_OWN, 0)                                                                  \
    X(VENDOR, AS_TEXT, RULE_OWN, 0)                                                                \
    X(VENDOR_ID, AS_UINT, RULE_OWN, 0)                                                             \
    X(VERSION, AS_TEXT, RULE_OWN, 0)                                                               \
    X(OPENCL_C_VERSION, AS_TEXT, RULE_OWN, 0)                                                      \
    X(OPENCL_C_FEATURES, AS_NAMES, RULE_OWN, 0)                                                    \
    X(EXTENSIONS, AS_TEXT, RULE_OWN, 0)                                                            \
    X(IL_VERSION, AS_TEXT, RULE_OWN, 0)                                                            \
    X(MAX_WORK_ITEM_SIZES, AS_SIZES, RULE_OWN, 0)                                                  \
    X(PARTITION_PROPERTIES, AS_PARTITIONS, RULE_OWN, 0)                                            \
    X(PARTITION_MAX_SUB_DEVICES, AS_UINT, RULE_LIMIT, 0)                                           \
    X(PARTITION_AFFINITY_DOMAIN, AS_ULONG, RULE_BITS, 0)                                           \
    X(MAX_WORK_GROUP_SIZE, AS_SIZE, RULE_LIMIT, 0)                                                 \
    X(PREFERRED_WORK_GROUP_SIZE_MULTIPLE, AS_SIZE, RULE_HINT, 0)                                   \
    X(NON_UNIFORM_WORK_GROUP_SUPPORT, AS_UINT, RULE_BITS, 200)                                     \
    X(WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT, AS_UINT, RULE_SYCL_BITS, 200)                       \
    X(MAX_NUM_SUB_GROUPS, AS_UINT, RULE_FEATURE, 0)                                                \
    X(SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS, AS_UINT, RULE_BITS, 200)                             \
    X(GLOBAL_MEM_SIZE, AS_ULONG, RULE_LIMIT, 0)                                                    \
    X(MAX_MEM_ALLOC_SIZE, AS_ULONG, RULE_LIMIT, 0)                                                 \
    X(MEM_BASE_ADDR_ALIGN, AS_UINT, RULE_ALIGNMENT, 0)                                             \
    X(LOCAL_MEM_TYPE, AS_UINT, RULE_HINT, 0)                                                       \
    X(LOCAL_MEM_SIZE, AS_ULONG, RULE_LIMIT, 0)                                                     \
    X(MAX_CONSTANT_BUFFER_SIZE, AS_ULONG, RULE_LIMIT, 0)                                           \
    X(MAX_CONSTANT_ARGS, AS_UINT, RULE_LIMIT, 0)                                                   \
    X(MAX_PARAMETER_SIZE, AS_SIZE, RULE_LIMIT, 0)                                                  \
    X(PRINTF_BUFFER_SIZE, AS_SIZE, RULE_LIMIT, 0)                                                  \
    X(MAX_GLOBAL_VARIABLE_SIZE, AS_SIZE, RULE_FEATURE, 200)                                        \
    X(GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE, AS_SIZE, RULE_FEATURE, 200)                            \
    X(GENERIC_ADDRESS_SPACE_SUPPORT, AS_UINT, RULE_SYCL_BITS, 200)                                 \
    X(SVM_CAPABILITIES, AS_ULONG, RULE_SYCL_BITS, 200)                                             \
    X(ATOMIC_MEMORY_CAPABILITIES, AS_ULONG, RULE_SYCL_BITS, 0)                                     \
    X(ATOMIC_FENCE_CAPABILITIES, AS_ULONG, RULE_SYCL_BITS, 0)                                      \
    X(SINGLE_FP_CONFIG, AS_ULONG, RULE_BITS, 0)                                                    \
    X(DOUBLE_FP_CONFIG, AS_ULONG, RULE_BITS, 0)                                                    \
    X(HALF_FP_CONFIG, AS_ULONG, RULE_SYCL_BITS, 0)                                                 \
    X(PREFERRED_VECTOR_WIDTH_CHAR, AS_UINT, RULE_HINT, 0)                                          \
    X(PREFERRED_VECTOR_WIDTH_SHORT, AS_UINT, RULE_HINT, 0)                                         \
    X(PREFERRED_VECTOR_WIDTH_INT, AS_UINT, RULE_HINT, 0)                                           \
    X(PREFERRED_VECTOR_WIDTH_LONG, AS_UINT, RULE_HINT, 0)                                          \
    X(PREFERRED_VECTOR_WIDTH_FLOAT, AS_UINT, RULE_HINT, 0)                                         \
    X(PREFERRED_VECTOR_WIDTH_DOUBLE, AS_UINT, RULE_HINT, 0)                                        \
    X(PREFERRED_VECTOR_WIDTH_HALF, AS_UINT, RULE_HINT, 0)                                          \
    X(NATIVE_VECTOR_WIDTH_DOUBLE, AS_UINT, RULE_HINT, 0)                                           \
    X(NATIVE_VECTOR_WIDTH_HALF, AS_UINT, RULE_HINT, 0)                                             \
    X(IMAGE_SUPPORT, AS_UINT, RULE_BITS, 0)                                                        \
    X(IMAGE2D_MAX_WIDTH, AS_SIZE, RULE_LIMIT, 0)                                                   \
    X(IMAGE2D_MAX_HEIGHT, AS_SIZE, RULE_LIMIT, 0)                                                  \
    X(IMAGE3D_MAX_WIDTH, AS_SIZE, RULE_LIMIT, 0)                                                   \
    X(IMAGE3D_MAX_HEIGHT, AS_SIZE, RULE_LIMIT, 0)                                                  \
    X(IMAGE3D_MAX_DEPTH, AS_SIZE, RULE_LIMIT, 0)                                                   \
    X(IMAGE_MAX_BUFFER_SIZE, AS_SIZE, RULE_LIMIT, 0)                                               \
    X(IMAGE_MAX_ARRAY_SIZE, AS_SIZE, RULE_LIMIT, 0)                                                \
    X(IMAGE_PITCH_ALIGNMENT, AS_UINT, RULE_ALIGNMENT, 0)                                           \
    X(IMAGE_BASE_ADDRESS_ALIGNMENT, AS_UINT, RULE_ALIGNMENT, 0)                                    \
    X(MAX_READ_IMAGE_ARGS, AS_UINT, RULE_LIMIT, 0)                                                 \
    X(MAX_WRITE_IMAGE_ARGS, AS_UINT, RULE_LIMIT, 0)                                                \
    X(MAX_READ_WRITE_IMAGE_ARGS, AS_UINT, RULE_LIMIT, 200)                                         \
    X(MAX_SAMPLERS, AS_UINT, RULE_LIMIT, 0)                                                        \
    X(PIPE_SUPPORT, AS_UINT, RULE_BITS, 200)                                                       \
    X(MAX_PIPE_ARGS, AS_UINT, RULE_LIMIT, 200)                                                     \
    X(PIPE_MAX_ACTIVE_RESERVATIONS, AS_UINT, RULE_LIMIT, 200)                                      \
    X(PIPE_MAX_PACKET_SIZE, AS_UINT, RULE_LIMIT, 200)                                              \
    X(EXECUTION_CAPABILITIES, AS_ULONG, RULE_BITS, 0)                                              \
    X(QUEUE_ON_HOST_PROPERTIES, AS_ULONG, RULE_SYCL_BITS, 0)                                       \
    X(QUEUE_ON_DEVICE_PROPERTIES, AS_ULONG, RULE_BITS, 200)                                        \
    X(QUEUE_ON_DEVICE_PREFERRED_SIZE, AS_UINT, RULE_LIMIT, 200)                                    \
    X(QUEUE_ON_DEVICE_MAX_SIZE, AS_UINT, RULE_LIMIT, 200)                                          \
    X(MAX_ON_DEVICE_QUEUES, AS_UINT, RULE_LIMIT, 200)                                              \
    X(MAX_ON_DEVICE_EVENTS, AS_UINT, RULE_LIMIT, 200)                                              \
    X(DEVICE_ENQUEUE_CAPABILITIES, AS_ULONG, RULE_BITS, 200)                                       \
    X(SUB_GROUP_SIZES_INTEL, AS_SIZE_LIST, RULE_OWN, 0)                                            \
    X(COMPUTE_CAPABILITY_MAJOR_NV, AS_UINT, RULE_GIVEN, 0)                                         \
    X(COMPUTE_CAPABILITY_MINOR_NV, AS_UINT, RULE_GIVEN, 0)                                         \
    X(REGISTERS_PER_BLOCK_NV, AS_UINT, RULE_GIVEN, 0)                                              \
    X(WARP_SIZE_NV, AS_UINT, RULE_GIVEN, 0)                                                        \
    X(GPU_OVERLAP_NV, AS_UINT, RULE_GIVEN, 0)                                                      \
    X(KERNEL_EXEC_TIMEOUT_NV, AS_UINT, RULE_GIVEN, 0)                                              \
    X(INTEGRATED_MEMORY_NV, AS_UINT, RULE_GIVEN, 0)                                                \
    X(WAVEFRONT_WIDTH_AMD, AS_UINT, RULE_GIVEN, 0)                                                 \
    X(MAX_WORK_GROUP_SIZE_AMD, AS_SIZE, RULE_GIVEN, 0)

enum property_index {
#define INDEX(name, ...) DEVICE_##name,
    PROPERTIES(INDEX)
#undef INDEX
        PROPERTY_COUNT
};

static const struct property {
    const char *name;
    cl_device_info number;
    enum property_type type;
    enum property_rule rule;
    unsigned since;
} PROPERTY_TABLE[] = {
#define ROW(name, ...) {"CL_DEVICE_" #name, CL_DEVICE_##name, __VA_ARGS__},
    PROPERTIES(ROW)
#undef ROW
};

#endif
