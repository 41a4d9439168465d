#include "guest/replay/launch.h"

#include "guest/replay/build.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static bool stop(const struct simulation *simulation, const char *reason)
{
    snprintf(simulation->progress->reason, LONGEST_REASON, "%s", reason);
    return false;
}

static cl_mem make_table(const struct simulation *simulation)
{
    const struct pass *pass = simulation->pass;
    size_t size = (TABLE_GROUP + pass->count * TABLE_STEP) * sizeof(cl_ulong);
    cl_ulong *table = zeroed(size);
    table[TABLE_GLOBAL_SIZE + 3] = table[TABLE_GROUPS + 3] = 1;
    for (size_t d = 0; d < 3; d++) {
        table[TABLE_GLOBAL_SIZE + d] = pass->job->global[d];
        table[TABLE_GROUPS + d] = pass->groups[d];
        table[TABLE_OFFSET + d] = pass->job->offset[d];
    }
    for (size_t i = 0, group[3]; i < pass->count; i++) {
        pass_group(pass, i, group);
        for (size_t d = 0; d < 3; d++) {
            table[TABLE_GROUP + i * TABLE_STEP + d] = group[d];
            table[TABLE_FIRST_ITEM + i * TABLE_STEP + d] =
                pass->job->offset[d] + group[d] * pass->local[d];
        }
    }
    cl_mem mem = runtime.core.clCreateBuffer(
        simulation->context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, size, table, &(cl_int){0});
    free(table);
    return mem;
}

/* The block is a private mapping of the job's file, so only the pages that the kernel writes are
 * copied. */
static cl_mem make_block(const struct simulation *simulation, const struct job_block *block)
{
    size_t size = pass_block_size(simulation->pass, block);
    cl_mem_flags flags = block->access | CL_MEM_USE_HOST_PTR;
    cl_image_desc desc = {block->type, block->extent[0], block->extent[1], block->extent[2],
                          .image_array_size =
                              block->extent[block->type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? 1 : 2]};
    void *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE, simulation->pass->file,
                       (off_t)block->bytes.at);
    if (bytes == MAP_FAILED)
        return NULL;
    if (block->type != CL_MEM_OBJECT_BUFFER && block->type != CL_MEM_OBJECT_IMAGE1D_BUFFER)
        return runtime.core.clCreateImage(simulation->context, flags, &block->format, &desc, bytes,
                                          &(cl_int){0});
    desc.buffer =
        runtime.core.clCreateBuffer(simulation->context, flags, size, bytes, &(cl_int){0});
    return desc.buffer && block->type == CL_MEM_OBJECT_IMAGE1D_BUFFER
               ? runtime.core.clCreateImage(simulation->context, block->access, &block->format,
                                            &desc, NULL, &(cl_int){0})
               : desc.buffer;
}

static cl_program make_program(const struct simulation *simulation, const struct text *binary,
                               FILE *built)
{
    size_t size = 0;
    if (binary->size) {
        cl_program program = runtime.core.clCreateProgramWithBinary(
            simulation->context, 1, &simulation->device, &binary->size,
            (const unsigned char **)&binary->data, NULL, &(cl_int){0});
        return program && runtime.core.clBuildProgram(program, 1, &simulation->device, "", NULL,
                                                      NULL) == CL_SUCCESS
                   ? program
                   : NULL;
    }
    cl_program program = build_from_recipe(simulation->pass, simulation->context,
                                           simulation->device, simulation->progress->reason);
    simulation->progress->has_failed_to_build = !program;
    if (!program)
        return NULL;
    runtime.core.clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
    char *bytes = zeroed(size);
    if (runtime.core.clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, NULL) ==
            CL_SUCCESS &&
        fwrite(bytes, 1, size, built) == size && fflush(built) == 0)
        simulation->progress->stage = PASS_BUILT;
    free(bytes);
    return program;
}

bool launch_prepare(struct simulation *simulation, const struct text *binary, FILE *built)
{
    const struct job *job = simulation->pass->job;
    simulation->context =
        runtime.core.clCreateContext(NULL, 1, &simulation->device, NULL, NULL, &(cl_int){0});
    simulation->blocks = zeroed(job->block_count * sizeof(cl_mem));
    if (!simulation->context || !make_table(simulation))
        return stop(simulation, "the simulator has no context");
    for (size_t i = 0; i < job->block_count; i++)
        if (!(simulation->blocks[i] = make_block(simulation, &job_blocks(job)[i])))
            return stop(simulation, "the simulator cannot make one of its buffers or images");
    cl_program program = make_program(simulation, binary, built);
    if (!program)
        return false;
    cl_uint count = 0;
    simulation->kernel = runtime.core.clCreateKernel(program, job_at(job, job->name), &(cl_int){0});
    if (!simulation->kernel)
        return stop(simulation, LACKS_FUNCTION);
    if (runtime.core.clGetKernelInfo(simulation->kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count,
                                     NULL) != CL_SUCCESS ||
        count != job->argument_count)
        return stop(simulation, "it has a different number of arguments on the simulator");
    runtime.core.clGetKernelWorkGroupInfo(
        simulation->kernel, simulation->device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
        sizeof simulation->progress->required_group, simulation->progress->required_group, NULL);
    return true;
}

static cl_mem memory_of(const struct simulation *simulation, const struct job_argument *argument)
{
    size_t size =
        pass_block_size(simulation->pass, &job_blocks(simulation->pass->job)[argument->block]);
    cl_mem block = simulation->blocks[argument->block];
    if (!argument->part.at)
        return block;
    return argument->part.at < size
               ? runtime.core.clCreateSubBuffer(
                     block, 0, CL_BUFFER_CREATE_TYPE_REGION,
                     &(cl_buffer_region){argument->part.at, size - argument->part.at}, &(cl_int){0})
               : NULL;
}

/* The layer had to guess the argument's kind from its value, so this goes by the kind that the
 * simulator reports. */
static bool set_argument(const struct simulation *simulation, cl_uint index)
{
    const struct job *job = simulation->pass->job;
    const struct job_argument *argument = &job->arguments[index];
    const void *value = argument->value.at ? job_at(job, argument->value) : NULL;
    cl_kernel_arg_address_qualifier space = 0;
    struct text name, type;
    void *handle = NULL;
    runtime.core.clGetKernelArgInfo(simulation->kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER,
                                    sizeof space, &space, NULL);
    ASK(&name, runtime.core.clGetKernelArgInfo, simulation->kernel, index, CL_KERNEL_ARG_NAME);
    ASK(&type, runtime.core.clGetKernelArgInfo, simulation->kernel, index, CL_KERNEL_ARG_TYPE_NAME);
    if (index < MOST_NAMED)
        snprintf(simulation->progress->names[index], LONGEST_NAME, "%s", name.data);
    bool is_sampler = strcmp(type.data, "sampler_t") == 0;
    bool is_memory =
        space == CL_KERNEL_ARG_ADDRESS_GLOBAL || space == CL_KERNEL_ARG_ADDRESS_CONSTANT;
    free(name.data), free(type.data);
    if (is_sampler && argument->kind == JOB_SAMPLER)
        handle = runtime.core.clCreateSampler(simulation->context, argument->is_normalized,
                                              argument->addressing, argument->filter, &(cl_int){0});
    if (is_memory && argument->kind == JOB_MEMORY)
        handle = memory_of(simulation, argument);
    if (!handle && (is_sampler || (is_memory && value && *(void *const *)value)))
        return false;
    return runtime.core.clSetKernelArg(simulation->kernel, index, argument->value.size,
                                       handle ? &handle : value) == CL_SUCCESS;
}

bool launch_run(const struct simulation *simulation)
{
    const struct pass *pass = simulation->pass;
    const size_t global[] = {pass->count * pass->local[0], pass->local[1], pass->local[2]};
    for (cl_uint i = 0; i < pass->job->argument_count; i++)
        if (!set_argument(simulation, i))
            return stop(simulation, "the simulator does not take one of its arguments");
    cl_command_queue queue =
        runtime.core.clCreateCommandQueue(simulation->context, simulation->device, 0, &(cl_int){0});
    if (runtime.core.clEnqueueNDRangeKernel(queue, simulation->kernel, pass->job->dimensions, NULL,
                                            global, pass->local, 0, NULL, NULL) != CL_SUCCESS)
        return stop(simulation, "the simulator refuses its launch");
    return runtime.core.clFinish(queue) == CL_SUCCESS;
}
