#include "like/library/prelude.h"

#include "like/library/settings.h"

#include <stdlib.h>
#include <string.h>

enum { CONTEXT_DEVICES = 0x1081 };
enum { ORDER_ACQUIRE = 2, ORDER_SEQUENTIAL = 4, SCOPE_DEVICE = 32, SCOPE_ALL = 64 };

/* In `names`, "{a,b}" stands for a name with each. */
static const struct part {
    const char
        *extension; /* it is lacking without this; if NULL, without the bits of the property */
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
    {NULL, DEVICE_ATOMIC_MEMORY_CAPABILITIES, ORDER_SEQUENTIAL, "__opencl_c_atomic_order_seq_cst",
     "memory_order_seq_cst "
     "atomic_{load,store,exchange,compare_exchange_{strong,weak},fetch_{add,sub,or,xor,and,min,max}"
     "}"},
    {NULL, DEVICE_ATOMIC_FENCE_CAPABILITIES, ORDER_ACQUIRE, "",
     "memory_order_{acquire,release,acq_rel}"},
    {NULL, DEVICE_ATOMIC_MEMORY_CAPABILITIES, SCOPE_DEVICE, "__opencl_c_atomic_scope_device",
     "memory_scope_device"},
    {NULL, DEVICE_ATOMIC_MEMORY_CAPABILITIES, SCOPE_ALL, "__opencl_c_atomic_scope_all_devices",
     "memory_scope_all_{,svm_}devices"},
};

/* `word` is changed on the way. */
static void hide_name(struct text *source, char *word)
{
    char *close = strchr(word, '}'), *open = close;
    if (!close) {
        text_add(source, "#undef %s\n#define %s %s" LACKED "\n", word, word, word);
        return;
    }
    while (*open != '{')
        open--;
    for (const char *choice = open + 1; choice <= close; choice += strcspn(choice, ",}") + 1) {
        struct text one = {0};
        text_add(&one, "%.*s%.*s%s", (int)(open - word), word, (int)strcspn(choice, ",}"), choice,
                 close + 1);
        hide_name(source, one.data);
        free(one.data);
    }
}

static void undefine(struct text *source, char *macro)
{
    text_add(source, "#undef %s\n", macro);
}

static void hide_extension(struct text *source, char *name)
{
    if (!profile_has_extension(name))
        undefine(source, name);
}

static void for_each_word(const char *words, void (*act)(struct text *, char *),
                          struct text *source)
{
    for (const char *at = words; *(at += strspn(at, " ")); at += strcspn(at, " ")) {
        struct text word = {0};
        text_add_bytes(&word, at, strcspn(at, " "));
        act(source, word.data);
        free(word.data);
    }
}

static void hide_what_the_runtime_lists(struct text *source, handle context)
{
    struct text devices, extensions, features;
    ASK(&devices, GetContextInfo, context, CONTEXT_DEVICES);
    handle device = devices.size ? *(handle *)devices.data : NULL;
    free(devices.data);
    if (!device)
        return;
    ASK(&extensions, GetDeviceInfo, device, PROPERTY_TABLE[DEVICE_EXTENSIONS].number);
    ASK(&features, GetDeviceInfo, device, PROPERTY_TABLE[DEVICE_OPENCL_C_FEATURES].number);
    for_each_word(extensions.data, hide_extension, source);
    struct versioned_name *items = (void *)features.data;
    for (size_t i = 0; i < features.size / sizeof *items; i++)
        if (!profile_has_feature(items[i].name))
            undefine(source, items[i].name);
    free(extensions.data), free(features.data);
}

void prelude_add(struct text *source, handle context)
{
    text_add(source,
             PRELUDE_START "#ifdef " TRIAL_OF_LANGUAGE "\n#undef __OPENCL_C_VERSION__\n"
                           "#define __OPENCL_C_VERSION__ " TRIAL_OF_LANGUAGE "\n#endif\n"
                           "#ifdef " LACKS_GENERIC "\n#error the_generic_address_space" LACKED
                           "\n#endif\n"
                           "#ifdef " LACKS_GLOBALS "\n#error a_global_variable" LACKED "\n#endif\n"
                           "#if __OPENCL_VERSION__ > %u\n#undef __OPENCL_VERSION__\n#define "
                           "__OPENCL_VERSION__ %u\n#endif\n",
             settings.version, settings.version);
    if (settings.version < 300)
        text_add(source,
                 "#if __OPENCL_C_VERSION__ > %u\n#error that_version_of_OpenCL_C" LACKED
                 "\n#endif\n",
                 settings.language);

    if (!profile_has_extension("cl_khr_fp16"))
        text_add(source,
                 "#ifdef cl_khr_fp16\n#pragma OPENCL EXTENSION cl_khr_fp16 : disable\n#endif\n");
    hide_what_the_runtime_lists(source, context);
    for (const struct part *part = PARTS; part < PARTS + sizeof PARTS / sizeof *PARTS; part++) {
        bool is_core =
            part->extension && strstr(part->extension, "depth") && settings.version / 100 == 2;
        if (part->extension ? is_core || profile_has_extension(part->extension)
                            : profile_number(part->property) & part->bits)
            continue;
        for_each_word(part->extension ? part->extension : "", undefine, source);
        for_each_word(part->macros, undefine, source);
        for_each_word(part->names, hide_name, source);
    }
    text_add(source, PRELUDE_END);
}
