/* The stages that keep the device's memory apart, and the table of objects below them. */
#include "expect.h"
#include "guest/layer/memory/views.h"
#include "layer/bench.h"

#include <pthread.h>
#include <stdatomic.h>

enum { SIZE = 1024, HALF = SIZE / 2 };
typedef unsigned char byte;

static cl_int status;

static cl_mem buffer_of(byte value, cl_mem_flags flags)
{
    byte bytes[SIZE];
    return cl.clCreateBuffer(context, flags | CL_MEM_COPY_HOST_PTR, SIZE,
                             memset(bytes, value, SIZE), NULL);
}

static cl_mem second_half(cl_mem buffer, cl_mem_flags flags)
{
    return cl.clCreateSubBuffer(buffer, flags, CL_BUFFER_CREATE_TYPE_REGION,
                                &(cl_buffer_region){HALF, HALF}, &status);
}

static byte *map(cl_mem buffer, cl_map_flags flags, size_t offset, size_t size)
{
    return cl.clEnqueueMapBuffer(queue, buffer, CL_TRUE, flags, offset, size, 0, NULL, NULL,
                                 &status);
}

static cl_int unmap(cl_mem buffer, void *view)
{
    return cl.clEnqueueUnmapMemObject(queue, buffer, view, 0, NULL, NULL);
}

static byte on_device(cl_mem buffer, size_t offset)
{
    byte value = 0;
    status = cl.clEnqueueReadBuffer(queue, buffer, CL_TRUE, offset, 1, &value, 0, NULL, NULL);
    return value;
}

static void the_programs_memory_changes_only_in_a_map(void)
{
    byte own[SIZE] = {1};
    cl_mem_flags flags = 0;
    void *shown = NULL;
    cl_mem buffer = cl.clCreateBuffer(context, CL_MEM_USE_HOST_PTR, SIZE, own, NULL),
           half = second_half(buffer, 0);
    own[0] = 2;
    EXPECT(on_device(buffer, 0) == 1);
    cl.clEnqueueWriteBuffer(queue, buffer, CL_TRUE, HALF + 1, 1, &(byte){3}, 0, NULL, NULL);
    EXPECT(own[HALF + 1] == 0);
    EXPECT(map(half, CL_MAP_WRITE, 1, 1) == &own[HALF + 1] && own[HALF + 1] == 3);
    own[HALF + 1] = 4;
    EXPECT(!unmap(half, &own[HALF + 1]) && on_device(buffer, HALF + 1) == 4);
    cl.clGetMemObjectInfo(buffer, CL_MEM_FLAGS, sizeof flags, &flags, NULL);
    cl.clGetMemObjectInfo(half, CL_MEM_HOST_PTR, sizeof shown, &shown, NULL);
    EXPECT(flags == CL_MEM_USE_HOST_PTR && shown == &own[HALF]);
    cl.clReleaseMemObject(buffer);
    EXPECT(objects_find(buffer, OBJECT_MEMORY) && objects_memory_in_use() == SIZE);
    cl.clReleaseMemObject(half);
    EXPECT(!objects_find(buffer, OBJECT_MEMORY));
}

static void a_view_ends_with_its_unmap(void)
{
    cl_mem buffer = buffer_of(1, 0);
    byte *view = map(buffer, CL_MAP_WRITE, 0, SIZE);
    view[0] = 2;
    unmap(buffer, view);
    EXPECT(view[0] == POISON);
    view[1] = 3;
    EXPECT(on_device(buffer, 0) == 2 && on_device(buffer, 1) == 1);
    EXPECT(unmap(buffer, view) == CL_INVALID_VALUE);
    view = map(buffer, CL_MAP_READ, 0, SIZE);
    view[0] = 4;
    EXPECT(!unmap(buffer, view) && on_device(buffer, 0) == 2);
    EXPECT(*map(buffer, CL_MAP_WRITE_INVALIDATE_REGION, 0, SIZE) == POISON);
    cl.clReleaseMemObject(buffer);
}

static void a_view_lasts_while_a_command_may_use_it(void)
{
    cl_mem buffer = buffer_of(1, 0), target = buffer_of(0, 0);
    cl_event later = cl.clCreateUserEvent(context, NULL);
    byte *view = map(buffer, CL_MAP_WRITE, 0, SIZE);
    cl.clEnqueueUnmapMemObject(queue, buffer, view, 1, &later, NULL);
    view[0] = 2;
    cl.clSetUserEventStatus(later, CL_COMPLETE);
    cl.clReleaseEvent(later);
    EXPECT(on_device(buffer, 0) == 2 && view[0] == POISON);

    view = map(buffer, CL_MAP_READ, 0, SIZE);
    cl.clEnqueueWriteBuffer(queue, target, CL_FALSE, 0, SIZE, view, 0, NULL, NULL);
    unmap(buffer, view);
    cl.clReleaseMemObject(buffer);
    EXPECT(on_device(target, 0) == 2);
    cl.clReleaseMemObject(target);
}

static void note_end(cl_mem mem, void *has_ended)
{
    *(bool *)has_ended = mem;
}

static void the_programs_memory_is_in_use_until_the_unmap(void)
{
    byte own[SIZE] = {0};
    bool has_ended = false;
    cl_mem buffer = cl.clCreateBuffer(context, CL_MEM_USE_HOST_PTR, SIZE, own, NULL);
    cl_event later = cl.clCreateUserEvent(context, NULL);
    cl.clSetMemObjectDestructorCallback(buffer, note_end, &has_ended);
    cl.clEnqueueUnmapMemObject(queue, buffer, map(buffer, CL_MAP_READ, 0, SIZE), 1, &later, NULL);
    cl.clReleaseMemObject(buffer);
    EXPECT(!has_ended);
    cl.clSetUserEventStatus(later, CL_COMPLETE);
    cl.clReleaseEvent(later);
    EXPECT(has_ended);
}

static void maps_show_as_maps(void)
{
    cl_mem buffer = buffer_of(1, 0);
    cl_event events[2];
    cl_uint count = 0, types[2];
    byte *view =
        cl.clEnqueueMapBuffer(queue, buffer, CL_FALSE, CL_MAP_READ, 3, 1, 0, NULL, events, NULL);
    EXPECT(*view != 1 && (uintptr_t)view % 128 == 3);
    cl.clWaitForEvents(1, events);
    cl.clGetMemObjectInfo(buffer, CL_MEM_MAP_COUNT, sizeof count, &count, NULL);
    EXPECT(*view == 1 && count == 1);
    EXPECT(cl.clEnqueueUnmapMemObject(queue, buffer, view, 1, NULL, NULL) ==
           CL_INVALID_EVENT_WAIT_LIST);
    EXPECT(!cl.clEnqueueUnmapMemObject(queue, buffer, view, 0, NULL, events + 1));
    for (size_t i = 0; i < COUNT(events); i++) {
        cl.clGetEventInfo(events[i], CL_EVENT_COMMAND_TYPE, sizeof *types, types + i, NULL);
        cl.clReleaseEvent(events[i]);
    }
    EXPECT(types[0] == CL_COMMAND_MAP_BUFFER && types[1] == CL_COMMAND_UNMAP_MEM_OBJECT);
    cl.clReleaseMemObject(buffer);
}

static void bad_maps_are_refused(void)
{
    cl_mem reads = buffer_of(1, CL_MEM_HOST_READ_ONLY),
           writes = buffer_of(1, CL_MEM_HOST_WRITE_ONLY);
    EXPECT(!map(reads, CL_MAP_READ, 1, SIZE) && status == CL_INVALID_VALUE);
    EXPECT(!map(reads, CL_MAP_READ, 1, SIZE_MAX) && status == CL_INVALID_VALUE);
    EXPECT(!map(reads, CL_MAP_READ, 0, 0) && status == CL_INVALID_VALUE);
    EXPECT(!map(reads, CL_MAP_READ | CL_MAP_WRITE_INVALIDATE_REGION, 0, 1) &&
           status == CL_INVALID_VALUE);
    EXPECT(!map(reads, CL_MAP_WRITE, 0, 1) && status == CL_INVALID_OPERATION);
    EXPECT(!map(writes, CL_MAP_READ, 0, 1) && status == CL_INVALID_OPERATION);
    EXPECT(!on_device(writes, 0) && status == CL_INVALID_OPERATION);
    EXPECT(!second_half(writes, CL_MEM_HOST_READ_ONLY) && status == CL_INVALID_VALUE);
    EXPECT(*map(writes, CL_MAP_WRITE, 0, 1) == 1);
    cl.clReleaseMemObject(reads);
    cl.clReleaseMemObject(writes);
}

enum { THREADS = 4, ROUNDS = 1000 };
static atomic_uint started, wrong;

/* All threads read the first half, and each counts in a byte of the second. */
static void *map_in_rounds(void *buffer)
{
    size_t place = HALF + started++;
    cl_command_queue own = cl.clCreateCommandQueue(context, device, 0, NULL);
    for (unsigned i = 0; i < ROUNDS; i++) {
        cl_command_queue in = i % 8 < 4 ? own : queue;
        byte *common = cl.clEnqueueMapBuffer(in, buffer, i % 2, CL_MAP_READ, 0, HALF, 0, NULL, NULL,
                                             NULL),
             *count = cl.clEnqueueMapBuffer(in, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, place,
                                            1, 0, NULL, NULL, NULL);
        wrong += common[0] != 0 || common[HALF - 1] != 0 || (*count)++ != (byte)i;
        cl.clEnqueueUnmapMemObject(in, buffer, count, 0, NULL, NULL);
        cl.clEnqueueUnmapMemObject(in, buffer, common, 0, NULL, NULL);
        if (i % 4 == 3)
            cl.clFinish(in);
    }
    cl.clReleaseCommandQueue(own);
    return NULL;
}

static void threads_map_one_buffer(void)
{
    pthread_t threads[THREADS];
    cl_mem buffer = buffer_of(0, 0);
    for (size_t i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, map_in_rounds, buffer);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    EXPECT(!wrong);
    cl.clReleaseMemObject(buffer);
}

int main(void)
{
    bench_start(BENCH_GPU);
    the_programs_memory_changes_only_in_a_map();
    a_view_ends_with_its_unmap();
    a_view_lasts_while_a_command_may_use_it();
    the_programs_memory_is_in_use_until_the_unmap();
    maps_show_as_maps();
    bad_maps_are_refused();
    threads_map_one_buffer();
    EXPECT(bench_stop());
    return failures != 0;
}
