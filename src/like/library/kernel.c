#include "like/library/kernel.h"

#include "like/library/settings.h"
#include "like/library/system.h"
#include "like/library/text.h"

#include <stdlib.h>
#include <string.h>

enum { PROGRAM_DEVICES = 0x1163, MEM_SIZE = 0x1102 };
enum { KERNEL_NAME = 0x1190, KERNEL_ARGUMENTS, KERNEL_PROGRAM = 0x1194 };
enum { ARGUMENT_SPACE = 0x1196, ARGUMENT_ACCESS, ARGUMENT_TYPE, ARGUMENT_QUALIFIER };
enum {
    SPACE_LOCAL = 0x119c,
    SPACE_CONSTANT,
    READ_ONLY = 0x11a0,
    WRITE_ONLY,
    READ_WRITE,
    QUALIFIER_PIPE = 8
};
enum { GROUP_SIZE = 0x11b0, REQUIRED_GROUP, LOCAL_SIZE, GROUP_MULTIPLE };

struct kernel {
    struct record record;
    struct kernel_facts facts; /* with no argument set */
    uint32_t count;
    struct argument {
        uint32_t space; /* 0 if the runtime does not tell */
        size_t bytes, local, constant;
    } arguments[];
};

static struct records kernels;

static size_t size_for(uint32_t count)
{
    return sizeof(struct kernel) + count * sizeof(struct argument);
}

static void describe_argument(handle object, uint32_t index, struct kernel *kernel)
{
    struct demands *demands = &kernel->facts.demands;
    uint32_t *space = &kernel->arguments[index].space, access = 0;
    uint64_t qualifiers = 0;
    char type[sizeof "sampler_t"] = "";
    if (real.GetKernelArgInfo(object, index, ARGUMENT_SPACE, sizeof *space, space, NULL) != 0)
        return;
    real.GetKernelArgInfo(object, index, ARGUMENT_ACCESS, sizeof access, &access, NULL);
    real.GetKernelArgInfo(object, index, ARGUMENT_QUALIFIER, sizeof qualifiers, &qualifiers, NULL);
    size_t length = 0;
    if (real.GetKernelArgInfo(object, index, ARGUMENT_TYPE, 0, NULL, &length) == 0 &&
        length == sizeof type)
        real.GetKernelArgInfo(object, index, ARGUMENT_TYPE, sizeof type, type, NULL);
    bool is_pipe = qualifiers & QUALIFIER_PIPE;
    demands->constants += *space == SPACE_CONSTANT;
    demands->read_images += !is_pipe && access == READ_ONLY;
    demands->write_images += !is_pipe && access == WRITE_ONLY;
    demands->read_write_images += access == READ_WRITE;
    demands->samplers += strcmp(type, "sampler_t") == 0;
    demands->pipes += is_pipe;
}

static void add(struct kernel *kernel, handle object)
{
    kernel->record.object = object;
    system_lock();
    records_add(&kernels, &kernel->record);
    system_unlock();
}

static handle remember(handle object)
{
    uint32_t count = 0;
    handle program = NULL;
    struct text name, devices;
    if (!object)
        return NULL;
    real.GetKernelInfo(object, KERNEL_ARGUMENTS, sizeof count, &count, NULL);
    real.GetKernelInfo(object, KERNEL_PROGRAM, sizeof program, &program, NULL);
    ASK(&name, GetKernelInfo, object, KERNEL_NAME);
    ASK(&devices, GetProgramInfo, program, PROGRAM_DEVICES);
    handle device = devices.size ? *(handle *)devices.data : NULL;
    struct kernel *kernel = zeroed(size_for(count));
    struct kernel_facts *facts = &kernel->facts;
    snprintf(facts->subject, sizeof facts->subject, "kernel %s", name.data);
    real.GetKernelWorkGroupInfo(object, device, GROUP_SIZE, sizeof facts->largest_group,
                                &facts->largest_group, NULL);
    real.GetKernelWorkGroupInfo(object, device, REQUIRED_GROUP, sizeof facts->required,
                                facts->required, NULL);
    real.GetKernelWorkGroupInfo(object, device, LOCAL_SIZE, sizeof facts->demands.local,
                                &facts->demands.local, NULL);
    for (kernel->count = 0; kernel->count < count; kernel->count++)
        describe_argument(object, kernel->count, kernel);
    free(name.data), free(devices.data);
    add(kernel, object);
    return object;
}

bool kernel_facts(handle object, struct kernel_facts *out)
{
    system_lock();
    const struct kernel *kernel = records_find(&kernels, object);
    if (kernel)
        *out = kernel->facts;
    for (uint32_t i = 0; kernel && i < kernel->count; i++) {
        const struct argument *argument = &kernel->arguments[i];
        out->demands.local += argument->local;
        out->demands.parameters += argument->bytes;
        if (argument->constant > out->demands.largest_constant)
            out->demands.largest_constant = argument->constant;
    }
    system_unlock();
    return kernel;
}

handle like_CreateKernel(handle program, const char *name, int32_t *status)
{
    return remember(real.CreateKernel(program, name, status));
}

int32_t like_CreateKernelsInProgram(handle program, uint32_t room, handle *list, uint32_t *count)
{
    uint32_t made = 0;
    int32_t status = real.CreateKernelsInProgram(program, room, list, &made);
    for (uint32_t i = 0; list && !status && i < made; i++)
        remember(list[i]);
    if (count && !status)
        *count = made;
    return status;
}

handle like_CloneKernel(handle object, int32_t *status)
{
    handle clone = real.CloneKernel(object, status);
    system_lock();
    const struct kernel *kernel = clone ? records_find(&kernels, object) : NULL;
    struct kernel *copy =
        kernel ? memcpy(zeroed(size_for(kernel->count)), kernel, size_for(kernel->count)) : NULL;
    system_unlock();
    if (copy)
        add(copy, clone);
    return clone;
}

int32_t like_RetainKernel(handle kernel)
{
    records_retain(&kernels, kernel);
    return real.RetainKernel(kernel);
}

int32_t like_ReleaseKernel(handle kernel)
{
    records_release(&kernels, kernel);
    return real.ReleaseKernel(kernel);
}

int32_t like_SetKernelArg(handle object, uint32_t index, size_t size, const void *value)
{
    int32_t status = real.SetKernelArg(object, index, size, value);
    system_lock();
    struct kernel *kernel = status ? NULL : records_find(&kernels, object);
    system_unlock();
    if (!kernel || index >= kernel->count)
        return status;
    /* OpenCL lets only one thread at a time set a kernel's arguments, or launch it meanwhile. */
    struct argument *argument = &kernel->arguments[index];
    bool is_local = argument->space ? argument->space == SPACE_LOCAL : !value;
    argument->bytes = is_local ? sizeof(handle) : size;
    argument->local = is_local ? size : 0;
    argument->constant = 0;
    if (argument->space == SPACE_CONSTANT && value && *(const handle *)value)
        real.GetMemObjectInfo(*(const handle *)value, MEM_SIZE, sizeof argument->constant,
                              &argument->constant, NULL);
    return 0;
}

int32_t like_GetKernelWorkGroupInfo(handle kernel, handle device, uint32_t what, ANSWER)
{
    int32_t status = real.GetKernelWorkGroupInfo(kernel, device, what, room, value, size);
    size_t *number = status ? NULL : value,
           multiple = settings.numbers[DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE];
    if (number && what == GROUP_MULTIPLE && multiple)
        *number = multiple;
    if (number && (what == GROUP_SIZE || what == GROUP_MULTIPLE) &&
        *number > profile_number(DEVICE_MAX_WORK_GROUP_SIZE))
        *number = profile_number(DEVICE_MAX_WORK_GROUP_SIZE);
    return status;
}
