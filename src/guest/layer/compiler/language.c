#include "guest/layer/compiler/language.h"

#include <stdlib.h>
#include <string.h>

#define ASSEMBLY "asm __asm __asm__"

/* The GPU has a part if it has the part's extension. For a part with no extension, it must have one
 * of `bits` in the property. In `names`, braces expand as in a shell: "x{a,b}" is "xa xb". */
static const struct part {
    const char *extension;
    enum property_index property;
    uint64_t bits;
    const char *macros, *names;
} PARTS[] = {
    {"cl_khr_fp64", .macros = "__opencl_c_fp64",
     "double{,2,3,4,8,16} {convert,as}_double{,2,3,4,8,16}"},
    {"cl_khr_fp16", .macros = "__opencl_c_fp16",
     "half{2,3,4,8,16} {convert,as}_half{,2,3,4,8,16} {read,write}_imageh"},
    {"cl_khr_int64_base_atomics", .macros = "", "atomic_{long,ulong}"},
    {"cl_khr_depth_images", .macros = "", "image2d_{,array_}depth_t"},
    {"cl_khr_subgroup_shuffle", .macros = "", "sub_group_shuffle{,_xor}"},
    {"cl_khr_subgroup_shuffle_relative", .macros = "", "sub_group_shuffle_{up,down}"},
    {"cl_khr_subgroup_ballot", .macros = "",
     "sub_group_{ballot,inverse_ballot,broadcast_first,non_uniform_broadcast}"},
    {"cl_khr_subgroup_non_uniform_vote", .macros = "",
     "sub_group_{elect,non_uniform_all,non_uniform_any,non_uniform_all_equal}"},
    {"cl_khr_subgroup_non_uniform_arithmetic", .macros = "",
     "sub_group_non_uniform_{reduce,scan_inclusive,scan_exclusive}_{add,mul,min,max}"},
    {"cl_intel_subgroups", .macros = "",
     "intel_sub_group_{shuffle{,_up,_down,_xor},block_{read,write}{,2,4,8}}"},
    {"cl_khr_extended_bit_ops", .macros = "",
     "bit_reverse bitfield_{insert,extract_signed,extract_unsigned}"},
    {"cl_khr_integer_dot_product", .macros = "",
     "dot_acc_sat dot_4x8packed_{uu_uint,ss_int,us_int,su_int}"},
    {NULL, DEVICE_MAX_NUM_SUB_GROUPS, UINT64_MAX, "cl_khr_subgroups __opencl_c_subgroups",
     "sub_group_{all,any,broadcast,barrier,{reduce,scan_inclusive,scan_exclusive}_{add,min,max}} "
     "get_{sub_group_{size,id,local_id},max_sub_group_size,num_sub_groups,enqueued_num_sub_"
     "groups}"},
    {NULL, DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT, 1,
     "__opencl_c_work_group_collective_functions",
     "work_group_{all,any,broadcast,{reduce,scan_inclusive,scan_exclusive}_{add,min,max}}"},
    {NULL, DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT, 1, "__opencl_c_generic_address_space",
     "{,__}generic to_{global,local,private} get_fence"},
    {NULL, DEVICE_MAX_GLOBAL_VARIABLE_SIZE, UINT64_MAX, "__opencl_c_program_scope_global_variables",
     ""},
    {NULL, DEVICE_PIPE_SUPPORT, 1, "__opencl_c_pipes", "{,reserve_,commit_}{read,write}_pipe"},
    {NULL, DEVICE_MAX_ON_DEVICE_QUEUES, UINT64_MAX, "__opencl_c_device_enqueue",
     "enqueue_{kernel,marker} get_default_queue"},
    {NULL, DEVICE_IMAGE_SUPPORT, 1, "__IMAGE_SUPPORT__ __opencl_c_images",
     "image{1d,2d,3d,1d_array,2d_array,1d_buffer}_t"},
    {NULL, DEVICE_MAX_READ_WRITE_IMAGE_ARGS, UINT64_MAX, "__opencl_c_read_write_images",
     "{,__}read_write"},
    {NULL, DEVICE_ATOMIC_MEMORY_CAPABILITIES, CL_DEVICE_ATOMIC_ORDER_SEQ_CST,
     "__opencl_c_atomic_order_seq_cst",
     "memory_order_seq_cst "
     "atomic_{load,store,exchange,compare_exchange_{strong,weak},fetch_{add,sub,or,xor,and,min,max}"
     "}"},
    {NULL, DEVICE_ATOMIC_FENCE_CAPABILITIES, CL_DEVICE_ATOMIC_ORDER_ACQ_REL, "",
     "memory_order_{acquire,release,acq_rel}"},
    {NULL, DEVICE_ATOMIC_MEMORY_CAPABILITIES, CL_DEVICE_ATOMIC_SCOPE_DEVICE,
     "__opencl_c_atomic_scope_device", "memory_scope_device"},
    {NULL, DEVICE_ATOMIC_MEMORY_CAPABILITIES, CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES,
     "__opencl_c_atomic_scope_all_devices", "memory_scope_all_{,svm_}devices"},
};

enum support language_property(enum property_index index, uint64_t bits)
{
    return gpu_reports(CLIENT_OPENCL, index) & bits  ? SUPPORT_REPORTED
           : gpu_allows(CLIENT_OPENCL, index) & bits ? SUPPORT_UNREPORTED
                                                     : SUPPORT_NONE;
}

enum support language_extension(const char *name)
{
    bool is_core = strcmp(name, "cl_khr_depth_images") == 0 && settings.version / 100 == 2;
    return is_core || gpu_has_extension(CLIENT_OPENCL, name)                ? SUPPORT_REPORTED
           : text_has_word(settings.allowed.texts[DEVICE_EXTENSIONS], name) ? SUPPORT_UNREPORTED
                                                                            : SUPPORT_NONE;
}

static enum support support_of(const struct part *part)
{
    return part->extension ? language_extension(part->extension)
                           : language_property(part->property, part->bits);
}

static void add_once(struct text *macros, const char *words)
{
    for (char word[LONGEST_WORD]; text_next_word(&words, word);)
        if (!text_has_word(macros->data, word))
            text_add(macros, " %s", word);
}

void language_add_lacking_macros(struct text *macros, cl_device_id device)
{
    struct text extensions, features = {0};
    ASK(&extensions, runtime.core.clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS);
    const char *rest = extensions.data;
    for (char name[LONGEST_WORD]; text_next_word(&rest, name);)
        if (language_extension(name) != SUPPORT_REPORTED)
            add_once(macros, name);
    ASK(&features, runtime.core.clGetDeviceInfo, device, CL_DEVICE_OPENCL_C_FEATURES);
    const cl_name_version *items = (cl_name_version *)features.data;
    for (size_t i = 0; i < features.size / sizeof *items; i++)
        if (!gpu_has_feature(CLIENT_OPENCL, items[i].name))
            add_once(macros, items[i].name);
    for (size_t i = 0; i < COUNT(PARTS); i++) {
        if (support_of(&PARTS[i]) == SUPPORT_REPORTED)
            continue;
        add_once(macros, PARTS[i].extension);
        add_once(macros, PARTS[i].macros);
    }
    free(extensions.data), free(features.data);
}

static void add_names(struct text *names, const char *pattern)
{
    const char *close = strchr(pattern, '}'), *open = close;
    if (!close) {
        text_add(names, " %s", pattern);
        return;
    }
    while (*open != '{')
        open--;
    for (const char *choice = open + 1; choice <= close; choice += strcspn(choice, ",}") + 1) {
        struct text one = {0};
        text_add(&one, "%.*s%.*s%s", (int)(open - pattern), pattern, (int)strcspn(choice, ",}"),
                 choice, close + 1);
        add_names(names, one.data);
        free(one.data);
    }
}

void language_add_names(struct text *names, enum support support)
{
    text_add(names, " %s", support == SUPPORT_GPU_ONLY ? ASSEMBLY : "");
    for (size_t i = 0; i < COUNT(PARTS); i++) {
        const char *patterns = support_of(&PARTS[i]) == support ? PARTS[i].names : "";
        for (char pattern[LONGEST_WORD]; text_next_word(&patterns, pattern);)
            add_names(names, pattern);
    }
}

bool language_hide(struct text *lines, enum support support, const struct scan *scan)
{
    struct text names = {0};
    bool is_used = false;
    language_add_names(&names, support);
    const char *rest = names.data;
    for (char name[LONGEST_WORD]; text_next_word(&rest, name);) {
        /* The program defines a macro of that name, or tests for one and so may define it. */
        if (scan_word(scan, name) & (WORD_GIVEN | WORD_TESTED))
            continue;
        text_add(lines, "#undef %s\n#define %s %s" HIDDEN "\n", name, name, name);
        is_used |= scan_may_use(scan, name);
    }
    free(names.data);
    /* The type `half` stays, for storage. Only arithmetic on it needs the extension. */
    if (language_extension("cl_khr_fp16") != support)
        return is_used;
    text_add(lines, "#pragma OPENCL EXTENSION cl_khr_fp16 : disable\n");
    return is_used || scan_may_use(scan, "half");
}
