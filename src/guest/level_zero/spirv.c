#include "guest/level_zero/spirv.h"

#include "guest/level_zero/spirv_shape.h"
#include "guest/level_zero/spirv_words.h"
#include "guest/level_zero/support.h"

#include <stdlib.h>
#include <string.h>

enum { POINTER_SIZE = 8, MOST_PARAMETERS = 1 << 12 };

/* What is known of one id. Decorations come first in a module, so one pass is enough. */
struct id {
    const uint32_t *definition; /* of a type, a constant or a function */
    const char *name, *host_name;
    uint32_t size, alignment, spec_id, sub_group_size;
    bool has_spec_id, is_packed, is_constant, is_import, is_export, has_body;
};

struct reader {
    struct id *ids;
    uint32_t bound;
    struct id *function; /* the function that was read last */
    struct spirv *out;
};

/* Appends a zeroed item to an array, and yields its address. The array's capacity doubles whenever
 * the count reaches a power of two. */
#define APPEND(items, count)                                                                       \
    ((count) & ((count)-1) ? (items)                                                               \
                           : ((items) = resized(items, 2 * (count) + 1, sizeof *(items))),         \
     (__typeof__(items))memset(&(items)[(count)++], 0, sizeof *(items)))

static uint32_t op_of(const uint32_t *instruction)
{
    return instruction ? *instruction & UINT16_MAX : 0;
}

static uint32_t length_of(const uint32_t *instruction)
{
    return *instruction >> 16;
}

/* Returns the string that starts at word `operand` of the instruction. Returns NULL unless the
 * string ends at least `spare` words before the instruction does. */
static const char *string_at(const uint32_t *in, uint32_t operand, uint32_t spare)
{
    const char *text = (const char *)(in + operand);
    return operand + spare < length_of(in) &&
                   memchr(text, 0, (length_of(in) - operand - spare) * sizeof *in)
               ? text
               : NULL;
}

static void decorate(struct id *id, const uint32_t *in)
{
    id->is_packed |= in[2] == DECORATION_PACKED;
    id->is_constant |= in[2] == DECORATION_CONSTANT;
    if (in[2] == DECORATION_SPEC_ID && length_of(in) > 3) {
        id->has_spec_id = true;
        id->spec_id = in[3];
    } else if (in[2] == DECORATION_LINKAGE && string_at(in, 3, 1)) {
        id->name = string_at(in, 3, 1);
        id->is_import = in[length_of(in) - 1] == LINKAGE_IMPORT;
        id->is_export = !id->is_import;
    } else if (in[2] == DECORATION_HOST_ACCESS || in[2] == DECORATION_OLD_HOST_ACCESS) {
        id->host_name = string_at(in, 4, 0);
    }
}

static uint64_t round_up(uint64_t size, uint32_t alignment)
{
    return (size + alignment - 1) / alignment * alignment;
}

static void set_layout(struct id *type, uint64_t size, uint64_t alignment)
{
    bool is_known = size && size <= UINT32_MAX && alignment && alignment <= UINT32_MAX;
    type->size = is_known ? (uint32_t)size : 0;
    type->alignment = is_known ? (uint32_t)alignment : 0;
}

static void lay_out_struct(const struct reader *reader, struct id *type, const uint32_t *in)
{
    uint64_t size = 0;
    uint32_t alignment = 1;
    for (uint32_t i = 2; i < length_of(in); i++) {
        const struct id *member = &reader->ids[in[i]];
        if (!member->size)
            return;
        uint32_t own = type->is_packed ? 1 : member->alignment;
        size = round_up(size, own) + member->size;
        alignment = own > alignment ? own : alignment;
    }
    set_layout(type, round_up(size, alignment), alignment);
}

/* Types are laid out as in OpenCL C. */
static void read_type(const struct reader *reader, const uint32_t *in)
{
    struct id *type = &reader->ids[in[1]];
    uint32_t op = op_of(type->definition = in);
    if (op == OP_TYPE_BOOL) {
        set_layout(type, 1, 1);
    } else if (op == OP_TYPE_INT || op == OP_TYPE_FLOAT) {
        set_layout(type, in[2] / 8, in[2] / 8);
    } else if (op == OP_TYPE_VECTOR) {
        uint64_t size = (uint64_t)reader->ids[in[2]].size * (in[3] == 3 ? 4 : in[3]);
        set_layout(type, size, size);
    } else if (op == OP_TYPE_ARRAY) {
        const uint32_t *count = reader->ids[in[3]].definition;
        if (op_of(count) == OP_CONSTANT && (length_of(count) == 4 || !count[4]))
            set_layout(type, (uint64_t)reader->ids[in[2]].size * count[3],
                       reader->ids[in[2]].alignment);
    } else if (op == OP_TYPE_STRUCT) {
        lay_out_struct(reader, type, in);
    } else if (op == OP_TYPE_POINTER || op >= OP_TYPE_FORWARD_POINTER) {
        set_layout(type, POINTER_SIZE, POINTER_SIZE);
    }
}

static uint32_t size_pointed_at(const struct reader *reader, const uint32_t *pointer)
{
    return op_of(pointer) == OP_TYPE_POINTER ? reader->ids[pointer[3]].size : 0;
}

static void read_variable(struct reader *reader, const uint32_t *in)
{
    const struct id *id = &reader->ids[in[2]];
    if (in[3] != STORAGE_GLOBAL && in[3] != STORAGE_CONSTANT)
        return;
    reader->out->has_state |= in[3] == STORAGE_GLOBAL && !id->is_constant && !id->is_import;
    if (id->name)
        *APPEND(reader->out->symbols, reader->out->symbol_count) = (struct spirv_symbol){
            id->name,      id->host_name, id->is_import,
            id->is_export, true,          in[3] == STORAGE_GLOBAL,
            in[2],         in[1],         size_pointed_at(reader, reader->ids[in[1]].definition)};
}

static void read_function(struct reader *reader, const uint32_t *in)
{
    struct id *id = reader->function = &reader->ids[in[2]];
    id->definition = in;
    if (id->is_import || id->is_export)
        *APPEND(reader->out->symbols, reader->out->symbol_count) =
            (struct spirv_symbol){id->name, .is_import = id->is_import, id->is_export};
}

static const char *read_instruction(struct reader *reader, const uint32_t *in)
{
    struct spirv *out = reader->out;
    struct id *ids = reader->ids;
    uint32_t op = op_of(in);
    if (op == OP_MEMORY_MODEL && (in[1] != ADDRESSING_64 || in[2] != MEMORY_OPENCL))
        return "it is not for kernels with 64-bit addresses";
    if (op == OP_ENTRY_POINT && in[1] != MODEL_KERNEL)
        return "an entry point is not a kernel";
    if (op == OP_ENTRY_POINT)
        *APPEND(out->kernels, out->kernel_count) =
            (struct spirv_kernel){string_at(in, 3, 0), .function = in[2]};
    else if (op == OP_EXECUTION_MODE && in[2] == MODE_SUB_GROUP_SIZE && length_of(in) > 3)
        ids[in[1]].sub_group_size = in[3];
    else if (op == OP_NAME && !ids[in[1]].name)
        ids[in[1]].name = string_at(in, 2, 0);
    else if (op == OP_DECORATE)
        decorate(&ids[in[1]], in);
    else if (op == OP_GROUP_DECORATE)
        for (uint32_t i = 2; i < length_of(in); i++) {
            ids[in[i]].is_packed |= ids[in[1]].is_packed;
            ids[in[i]].is_constant |= ids[in[1]].is_constant;
        }
    else if ((op >= OP_TYPE_VOID && op <= OP_TYPE_FORWARD_POINTER) ||
             (op == OP_TYPE_UNTYPED_POINTER && length_of(in) > 2 && in[1] < reader->bound))
        read_type(reader, in);
    else if (op == OP_CONSTANT)
        ids[in[2]].definition = in;
    else if (op >= OP_SPEC_CONSTANT_TRUE && op <= OP_SPEC_CONSTANT && ids[in[2]].has_spec_id)
        *APPEND(out->constants, out->constant_count) =
            (struct spirv_constant){ids[in[2]].spec_id, ids[in[1]].size};
    else if (op == OP_VARIABLE)
        read_variable(reader, in);
    else if (op == OP_FUNCTION)
        read_function(reader, in);
    else if (op == OP_LABEL && reader->function)
        reader->function->has_body = true;
    return NULL;
}

static struct spirv_parameter describe(const struct reader *reader, const struct id *type)
{
    const uint32_t *in = type->definition;
    uint32_t op = op_of(in);
    if (op != OP_TYPE_POINTER && op != OP_TYPE_UNTYPED_POINTER)
        return (struct spirv_parameter){
            type->size || op == OP_TYPE_STRUCT ? PARAMETER_VALUE : PARAMETER_OPAQUE, type->size};
    /* A structure is passed as a pointer to the kernel's own copy. */
    if (in[2] == STORAGE_FUNCTION)
        return (struct spirv_parameter){PARAMETER_VALUE, size_pointed_at(reader, in)};
    return (struct spirv_parameter){in[2] == STORAGE_LOCAL ? PARAMETER_LOCAL : PARAMETER_POINTER,
                                    POINTER_SIZE};
}

static const char *finish_kernel(const struct reader *reader, struct spirv_kernel *kernel)
{
    const struct id *function = &reader->ids[kernel->function];
    const uint32_t *type = op_of(function->definition) == OP_FUNCTION && function->has_body
                               ? reader->ids[function->definition[4]].definition
                               : NULL;
    if (op_of(type) != OP_TYPE_FUNCTION || length_of(type) > MOST_PARAMETERS)
        return "an entry point has no valid function";
    kernel->sub_group_size = function->sub_group_size;
    kernel->parameter_count = length_of(type) - 3;
    kernel->parameters = zeroed(kernel->parameter_count, sizeof *kernel->parameters);
    for (uint32_t i = 0; i < kernel->parameter_count; i++)
        kernel->parameters[i] = describe(reader, &reader->ids[type[3 + i]]);
    return NULL;
}

const char *spirv_read(const uint32_t *words, size_t size, struct spirv *out)
{
    *out = (struct spirv){0};
    const char *problem = spirv_check_shape(words, size);
    if (problem)
        return problem;
    struct reader reader = {zeroed(words[HEADER_BOUND], sizeof(struct id)), words[HEADER_BOUND],
                            .out = out};
    const uint32_t *end = words + size / sizeof *words;
    for (const uint32_t *in = words + HEADER_WORDS; !problem && in < end; in += length_of(in))
        problem = read_instruction(&reader, in);
    for (size_t i = 0; !problem && i < out->kernel_count; i++)
        problem = finish_kernel(&reader, &out->kernels[i]);
    free(reader.ids);
    return problem || reader.function || out->symbol_count ? problem : "it is cut short, or empty";
}

void spirv_release(struct spirv *module)
{
    for (size_t i = 0; i < module->kernel_count; i++)
        free(module->kernels[i].parameters);
    free(module->kernels);
    free(module->symbols);
    free(module->constants);
    *module = (struct spirv){0};
}
