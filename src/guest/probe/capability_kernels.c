#include "guest/probe/capability_kernels.h"

#include <stdio.h>
#include <string.h>

#define IN_LOCAL(type, statements) "local " type " l[64]; size_t k = get_local_id(0); " statements

static const struct capability CAPABILITIES[] = {
    {" opencl ", .body = "y = x + (__OPENCL_VERSION__ >= WANTED);", .newest_language = true},
    {" stack ",
     "float p[256]; for (int k = 0; k < 256; k++) p[k] = x + k; barrier(CLK_GLOBAL_MEM_FENCE);"
     "y = (uint)p[in[i] - x + 1 + (x >> 20)];",
     .largest_group = true},
    {" cl_khr_fp16 fp16 ", .body = "half h = x; y = convert_uint(fabs(-h) + (half)1);"},
    {" cl_khr_il_program spirv ", .arguments = SPIRV},
    {" svm ", "y = x + 1;", .arguments = SHARED_VIRTUAL},
    {" cl_intel_unified_shared_memory usm ", "y = x + 1;", .arguments = UNIFIED},
    {" images ",
     "kernel void capability(read_only image2d_t in, write_only image2d_t out) {"
     "int2 at = (int2)(get_global_id(0) % 16, get_global_id(0) / 16);"
     "const sampler_t s = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;"
     "write_imageui(out, at, read_imageui(in, s, at) + 1); }",
     .arguments = IMAGES_2D},
    {" cl_khr_3d_image_writes ",
     "kernel void capability(read_only image3d_t in, write_only image3d_t out) {"
     "int i = get_global_id(0); int4 at = (int4)(i % 4, i / 4 % 4, i / 16, 0);"
     "const sampler_t s = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;"
     "write_imageui(out, at, read_imageui(in, s, at) + 1); }",
     .arguments = IMAGES_3D},
    {" cl_khr_byte_addressable_store ", .body = "global uchar *b = (global uchar *)(out + i); b[0] "
                                                "= x + 1; b[1] = (x + 1) >> 8; y = out[i];"},
    {" cl_khr_global_int32_base_atomics ",
     .body = "atom_add(out + i, x); atom_inc(out + i); y = out[i];"},
    {" cl_khr_global_int32_extended_atomics ", .body = "atom_max(out + i, x + 1); y = out[i];"},
    {" cl_khr_local_int32_base_atomics ",
     .body = IN_LOCAL("uint", "l[k] = x; atom_inc(l + k); y = l[k];")},
    {" cl_khr_local_int32_extended_atomics ",
     .body = IN_LOCAL("uint", "l[k] = x; atom_max(l + k, x + 1); y = l[k];")},
    {" cl_khr_int64_base_atomics ",
     .body =
         IN_LOCAL("ulong", "l[k] = (ulong)x << 32; atom_add(l + k, 1ul << 32); y = l[k] >> 32;")},
    {" cl_khr_int64_extended_atomics ",
     .body = IN_LOCAL("ulong", "l[k] = x; atom_max(l + k, (x + 1ul) << 32); y = l[k] >> 32;")},
    {" cles_khr_int64 ", .body = "y = (((ulong)x << 32) + (1ul << 32)) >> 32;"},
    {" cl_khr_subgroups ", "y = x + (sub_group_reduce_add(1u) == get_sub_group_size());",
     .newest_language = true},
    {" cl_intel_subgroups ",
     .body = "y = intel_sub_group_shuffle(x, get_sub_group_local_id()) + 1;"},
    {" cl_khr_subgroup_shuffle ", "y = sub_group_shuffle(x, get_sub_group_local_id()) + 1;",
     .newest_language = true},
    {" cl_khr_subgroup_shuffle_relative ", "y = sub_group_shuffle_up(x, 0u) + 1;",
     .newest_language = true},
    {" cl_khr_subgroup_ballot ", "y = x + (sub_group_ballot(1).x & 1);", .newest_language = true},
    {" cl_khr_subgroup_non_uniform_vote ", "y = x + !!sub_group_non_uniform_all(x < 1000);",
     .newest_language = true},
    {" cl_khr_subgroup_non_uniform_arithmetic ", "y = x + sub_group_non_uniform_reduce_max(1u);",
     .newest_language = true},
    {" cl_khr_subgroup_clustered_reduce ", "y = sub_group_clustered_reduce_add(x, 1) + 1;",
     .newest_language = true},
    {" cl_khr_subgroup_extended_types ", "y = x + sub_group_reduce_max((ushort)1);",
     .newest_language = true},
    {" cl_khr_extended_bit_ops ",
     .body = "y = bit_reverse(bit_reverse(x)) + bitfield_extract_unsigned(4u, 2, 1);"},
    {" cl_khr_integer_dot_product ", "y = dot_4x8packed_uu_uint(x & 255, 1u) + (x & ~255u) + 1;",
     .newest_language = true},
};

const struct capability *capability_find(const char *word)
{
    char key[128];
    snprintf(key, sizeof key, " %.*s ", (int)strcspn(word, ">"), word);
    for (size_t i = 0; i < sizeof CAPABILITIES / sizeof *CAPABILITIES; i++)
        if (strstr(CAPABILITIES[i].names, key))
            return &CAPABILITIES[i];
    return NULL;
}

const char *capability_source(const struct capability *capability)
{
    static char source[2048];
    const char *name = capability->names + 1;
    bool whole = strstr(capability->body, "kernel void");
    int used = strncmp(name, "cl_", 3) != 0
                   ? 0
                   : snprintf(source, sizeof source, "#pragma OPENCL EXTENSION %.*s : enable\n",
                              (int)strcspn(name, " "), name);
    snprintf(source + used, sizeof source - (size_t)used, "%s%s%s\n",
             whole ? ""
                   : "kernel void capability(global uint *in, global uint *out) {\n"
                     "size_t i = get_global_id(0); uint x = in[i], y;\n",
             capability->body, whole ? "" : "\nout[i] = y; }");
    return source;
}

/* An instruction's first word holds its length and its opcode. */
#define OP(code, ...) (sizeof((uint32_t[]){0, __VA_ARGS__}) / 4) << 16 | (code), __VA_ARGS__
#define TEXT(a, b, c, d) ((a) | (b) << 8 | (c) << 16 | (d) << 24)

size_t capability_spirv(uint32_t step, uint32_t module[SPIRV_ROOM])
{
    enum {
        MAIN = 1,
        IDS,
        STEP,
        UINT,
        ULONG,
        ULONG3,
        IDS_POINTER,
        NOTHING,
        POINTER,
        SIGNATURE,
        IN,
        OUT,
        START,
        ID,
        INDEX,
        FROM,
        X,
        Y,
        TO,
        BOUND
    };
    /* clang-format off */
    const uint32_t words[] = {
        0x07230203, 0x00010000, 0, BOUND, 0,
        OP(17, 4), OP(17, 6), OP(17, 11),  /* Capability: Addresses, Kernel, Int64 */
        OP(14, 2, 2),                      /* MemoryModel: Physical64, OpenCL */
        OP(15, 6, MAIN, TEXT('c', 'a', 'p', 'a'), TEXT('b', 'i', 'l', 'i'), TEXT('t', 'y', 0, 0),
           IDS),                           /* EntryPoint */
        OP(3, 3, 102000),                  /* Source: OpenCL C 1.2 */
        OP(71, IDS, 11, 28),               /* Decorate: BuiltIn GlobalInvocationId */
        OP(71, IDS, 22),                   /* Decorate: Constant */
        OP(71, STEP, 1, SPIRV_STEP_ID),    /* Decorate: SpecId */
        OP(21, UINT, 32, 0),               /* TypeInt */
        OP(21, ULONG, 64, 0),
        OP(23, ULONG3, ULONG, 3),          /* TypeVector */
        OP(32, IDS_POINTER, 1, ULONG3),    /* TypePointer: Input */
        OP(19, NOTHING),                   /* TypeVoid */
        OP(32, POINTER, 5, UINT),          /* TypePointer: CrossWorkgroup */
        OP(33, SIGNATURE, NOTHING, POINTER, POINTER),
        OP(50, UINT, STEP, step),          /* SpecConstant */
        OP(59, IDS_POINTER, IDS, 1),       /* Variable */
        OP(54, NOTHING, MAIN, 0, SIGNATURE),
        OP(55, POINTER, IN),               /* FunctionParameter */
        OP(55, POINTER, OUT),
        OP(248, START),                    /* Label */
        OP(61, ULONG3, ID, IDS),           /* Load */
        OP(81, ULONG, INDEX, ID, 0),       /* CompositeExtract */
        OP(70, POINTER, FROM, IN, INDEX),  /* InBoundsPtrAccessChain */
        OP(61, UINT, X, FROM),
        OP(128, UINT, Y, X, STEP),         /* IAdd */
        OP(70, POINTER, TO, OUT, INDEX),
        OP(62, TO, Y),                     /* Store */
        1 << 16 | 253, 1 << 16 | 56,       /* Return, FunctionEnd */
    };
    /* clang-format on */
    _Static_assert(sizeof words / sizeof *words <= SPIRV_ROOM, "the module must fit");
    memcpy(module, words, sizeof words);
    return sizeof words / sizeof *words;
}
