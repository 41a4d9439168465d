#include "guest/layer/limits/sub_groups.h"

#include "guest/layer/client.h"
#include "guest/layer/settings.h"
#include "guest/layer/stages.h"
#include "guest/layer/table.h"

#include <stdlib.h>
#include <string.h>

/* From the SPIR-V specification. */
enum { MAGIC = 0x07230203, VERSION_1_1 = 0x10100, HEADER_WORDS = 5 };
enum { OP_ENTRY_POINT = 15, OP_EXECUTION_MODE = 16, OP_CAPABILITY = 17, OP_DECORATE = 71 };
enum { DECORATION_BUILT_IN = 11, MODE_SUBGROUP_SIZE = 35, CAPABILITY_SUBGROUP_DISPATCH = 58 };
enum { BUILT_IN_SUBGROUP_SIZE = 36, BUILT_IN_SUBGROUP_LOCAL_INVOCATION_ID = 41 };

static struct api next;

cl_uint sub_groups_size(cl_context context)
{
    const char *wanted = settings.reported.texts[DEVICE_SUB_GROUP_SIZES_INTEL];
    struct text devices, sizes = {0};
    cl_uint size = 0;
    if (!wanted || strchr(wanted, ' ') || client_needs_cpu())
        return 0;
    ASK(&devices, runtime.core.clGetContextInfo, context, CL_CONTEXT_DEVICES);
    if (devices.size)
        ASK(&sizes, runtime.core.clGetDeviceInfo, *(cl_device_id *)devices.data,
            CL_DEVICE_SUB_GROUP_SIZES_INTEL);
    for (size_t i = 0; i < sizes.size / sizeof(size_t); i++)
        if (((size_t *)sizes.data)[i] == strtoul(wanted, NULL, 10))
            size = (cl_uint)((size_t *)sizes.data)[i];
    free(devices.data), free(sizes.data);
    return size;
}

struct module {
    uint32_t *words;
    size_t count;
    struct table marked; /* ids of sub-group built-ins, and of kernels with a required size */
    size_t after_entries;
};

static size_t length_at(const struct module *module, size_t at)
{
    return module->words[at] >> 16;
}

static uint32_t opcode_at(const struct module *module, size_t at)
{
    return module->words[at] & 0xffff;
}

/* Returns false if the module is malformed. The runtime then reports that. */
static bool read_module(struct module *module)
{
    for (size_t at = HEADER_WORDS, length; at < module->count; at += length) {
        const uint32_t *operands = module->words + at + 1;
        uint32_t opcode = opcode_at(module, at);
        if (!(length = length_at(module, at)) || length > module->count - at)
            return false;
        if (opcode == OP_ENTRY_POINT)
            module->after_entries = at + length;
        if (length == 4 && ((opcode == OP_EXECUTION_MODE && operands[1] == MODE_SUBGROUP_SIZE) ||
                            (opcode == OP_DECORATE && operands[1] == DECORATION_BUILT_IN &&
                             operands[2] >= BUILT_IN_SUBGROUP_SIZE &&
                             operands[2] <= BUILT_IN_SUBGROUP_LOCAL_INVOCATION_ID)))
            table_add(&module->marked, zeroed(sizeof(struct node)), operands[0]);
    }
    return true;
}

/* The operands of OpEntryPoint are the execution model, the function, its name, and then the
 * variables that it uses. */
static bool needs_size(const struct module *module, size_t at)
{
    size_t end = at + length_at(module, at), i = at + 3;
    bool asks = false;
    while (i < end && module->words[i++] >> 24)
        continue;
    for (; i < end; i++)
        asks |= table_find(&module->marked, module->words[i]) != NULL;
    return asks && !table_find(&module->marked, module->words[at + 2]);
}

bool sub_groups_require(const void *bytes, size_t length, cl_uint size, struct text *out)
{
    struct module module = {memcpy(zeroed(length), bytes, length),
                            .count = length / sizeof(uint32_t)};
    struct text modes = {0};
    uint32_t *words = module.words;
    bool is_valid = module.count > HEADER_WORDS && words[0] == MAGIC && read_module(&module);
    for (size_t at = HEADER_WORDS; is_valid && at < module.after_entries;
         at += length_at(&module, at)) {
        if (opcode_at(&module, at) != OP_ENTRY_POINT || !needs_size(&module, at))
            continue;
        const uint32_t mode[] = {4 << 16 | OP_EXECUTION_MODE, words[at + 2], MODE_SUBGROUP_SIZE,
                                 size};
        text_add_bytes(&modes, mode, sizeof mode);
    }
    if (modes.size) {
        const uint32_t capability[] = {2 << 16 | OP_CAPABILITY, CAPABILITY_SUBGROUP_DISPATCH};
        words[1] = words[1] < VERSION_1_1 ? VERSION_1_1 : words[1];
        text_add_bytes(out, words, HEADER_WORDS * sizeof *words);
        text_add_bytes(out, capability, sizeof capability);
        text_add_bytes(out, words + HEADER_WORDS,
                       (module.after_entries - HEADER_WORDS) * sizeof *words);
        text_add_bytes(out, modes.data, modes.size);
        text_add_bytes(out, words + module.after_entries,
                       length - module.after_entries * sizeof *words);
    }
    table_clear(&module.marked, free);
    free(words), free(modes.data);
    return modes.size;
}

static cl_program create_with(clCreateProgramWithILKHR_fn create, cl_context context,
                              const void *il, size_t length, cl_int *errcode_ret)
{
    struct text changed = {0};
    cl_uint size = il ? sub_groups_size(context) : 0;
    cl_program program = size && sub_groups_require(il, length, size, &changed)
                             ? create(context, changed.data, changed.size, errcode_ret)
                             : create(context, il, length, errcode_ret);
    free(changed.data);
    return program;
}

static cl_program CL_API_CALL create_program(cl_context context, const void *il, size_t length,
                                             cl_int *errcode_ret)
{
    return create_with(next.core.clCreateProgramWithIL, context, il, length, errcode_ret);
}

static cl_program CL_API_CALL create_program_khr(cl_context context, const void *il, size_t length,
                                                 cl_int *errcode_ret)
{
    return create_with(next.named.clCreateProgramWithILKHR, context, il, length, errcode_ret);
}

void sub_groups_attach(struct api *api)
{
    next = *api;
    REPLACE(api->core.clCreateProgramWithIL, create_program);
    REPLACE(api->named.clCreateProgramWithILKHR, create_program_khr);
}
