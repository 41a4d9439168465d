/* The guards of --sanitize around buffers, and its watch on released objects. */
#include "expect.h"
#include "guest/layer/sanitize/guards.h"
#include "layer/bench.h"

#include <pthread.h>
#include <stdatomic.h>

enum { SIZE = 1000, THREADS = 8, ROUNDS = 500 };
typedef unsigned char byte;

/* The handler allocates. It does so only for a fault in a fence, which no allocator touches. */
const char *__tsan_default_options(void);
const char *__tsan_default_options(void)
{
    return "report_signal_unsafe=0";
}

static cl_int CL_API_CALL context_info(cl_context asked, cl_context_info name, QUERY_PARAMETERS)
{
    return asked && name == CL_CONTEXT_DEVICES ? ANSWER(cl_device_id, device) : CL_INVALID_VALUE;
}

static cl_int CL_API_CALL device_info(cl_device_id asked, cl_device_info name, QUERY_PARAMETERS)
{
    return asked && name == CL_DEVICE_MAX_MEM_ALLOC_SIZE ? ANSWER(cl_ulong, 1 << 20)
                                                         : CL_INVALID_VALUE;
}

static cl_mem buffer_of(size_t size)
{
    return cl.clCreateBuffer(context, 0, size, NULL, NULL);
}

/* What a kernel would get. */
static byte *memory_of(cl_mem buffer)
{
    return (byte *)objects_find(buffer, OBJECT_MEMORY)->memory.guard->start;
}

static void new_memory_is_poison_even_if_its_pages_are_used_again(void)
{
    for (int round = 0; round < 2; round++) {
        cl_mem buffer = buffer_of(SIZE);
        byte *memory = memory_of(buffer);
        EXPECT((uintptr_t)memory % 128 == 0 && memory[0] == 0xff && memory[SIZE - 1] == 0xff);
        memset(memory, 0, SIZE);
        cl.clReleaseMemObject(buffer);
    }
}

static void queries_show_no_guard(void)
{
    byte given[SIZE] = {7};
    cl_mem_flags flags = 0;
    void *shown = given;
    cl_mem buffer = cl.clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, SIZE, given, NULL);
    cl.clGetMemObjectInfo(buffer, CL_MEM_FLAGS, sizeof flags, &flags, NULL);
    cl.clGetMemObjectInfo(buffer, CL_MEM_HOST_PTR, sizeof shown, &shown, NULL);
    EXPECT(flags == CL_MEM_COPY_HOST_PTR && !shown && memcmp(memory_of(buffer), given, SIZE) == 0);
    cl.clReleaseMemObject(buffer);
}

static atomic_uint started, wrong;

static void *fill_in_rounds(void *unused)
{
    byte own = (byte)started++;
    for (size_t i = 0; i < ROUNDS; i++) {
        size_t size = 1 + i * 37 % 9000;
        cl_mem buffer = buffer_of(size);
        byte *memory = memory_of(buffer);
        wrong += memory[0] != 0xff;
        memset(memory, own, size);
        wrong += memory[size - 1] != own;
        cl.clReleaseMemObject(buffer);
    }
    return unused;
}

static void threads_that_keep_within_bounds_have_no_finding(void)
{
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, fill_in_rounds, NULL);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    EXPECT(!wrong && !bench_entry("host", "") && !bench_entry("clReleaseMemObject", ""));
}

static void a_canary_shows_a_near_write_and_a_fence_a_far_one(void)
{
    cl_mem buffer = buffer_of(SIZE);
    memory_of(buffer)[-1] = 1;
    cl.clReleaseMemObject(buffer);
    EXPECT(bench_entry("host", "a write at byte -1 of a buffer of 1000 bytes"));
    buffer = buffer_of(SIZE);
    ((volatile byte *)memory_of(buffer))[100000] = 1;
    EXPECT(bench_entry("host", "at byte 100000 of a buffer of 1000 bytes"));
    cl.clReleaseMemObject(buffer);
}

/* The fake driver has freed it, so a call that reached the driver would fail under ASan. */
static void a_released_buffer_is_refused(void)
{
    cl_mem buffer = buffer_of(SIZE);
    cl.clReleaseMemObject(buffer);
    EXPECT(cl.clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 1, &(byte){0}, 0, NULL, NULL) ==
           CL_INVALID_MEM_OBJECT);
    EXPECT(cl.clReleaseMemObject(buffer) == CL_INVALID_MEM_OBJECT);
    EXPECT(bench_entry("clEnqueueReadBuffer", "has released") &&
           bench_entry("clReleaseMemObject", "has released"));
}

int main(void)
{
    bench_driver()->clGetContextInfo = context_info;
    bench_driver()->clGetDeviceInfo = device_info;
    bench_start("sanitize=1\nleaves_faults=1\n");
    new_memory_is_poison_even_if_its_pages_are_used_again();
    queries_show_no_guard();
    threads_that_keep_within_bounds_have_no_finding();
    a_canary_shows_a_near_write_and_a_fence_a_far_one();
    a_released_buffer_is_refused();
    EXPECT(bench_stop());
    return failures != 0;
}
