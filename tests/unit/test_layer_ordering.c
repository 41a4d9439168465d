/* The ordering stage: what holds a transfer back, and what lets it go. */
#include "expect.h"
#include "layer/bench.h"

#include <pthread.h>
#include <stdatomic.h>

static cl_mem source;

static cl_command_queue new_queue(void)
{
    return cl.clCreateCommandQueue(context, device, 0, NULL);
}

/* The flag becomes true when the read runs. */
static void start_read(cl_command_queue in, bool *flag, cl_event *event)
{
    *flag = false;
    cl.clEnqueueReadBuffer(in, source, CL_FALSE, 0, sizeof *flag, flag, 0, NULL, event);
}

static cl_event marker_after(cl_command_queue in, cl_event event)
{
    cl_event marker = NULL;
    cl.clEnqueueMarkerWithWaitList(in, event != NULL, event ? &event : NULL, &marker);
    return marker;
}

static void ignore_event(cl_event event, cl_int state, void *data)
{
    (void)event, (void)state, (void)data;
}

static void each_wait_opens_only_what_it_needs(void)
{
    enum { WAIT, POLL, CALLBACK, WAYS };
    for (int way = 0; way < WAYS; way++) {
        bool earlier, own, later;
        cl_event event = NULL;
        start_read(queue, &earlier, NULL);
        start_read(queue, &own, &event);
        start_read(queue, &later, NULL);
        EXPECT(!earlier && !own);
        if (way == WAIT)
            cl.clWaitForEvents(1, &event);
        else if (way == POLL)
            cl.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, 4, &(cl_int){0}, NULL);
        else
            cl.clSetEventCallback(event, CL_COMPLETE, ignore_event, NULL);
        EXPECT(earlier && own && !later);
        cl.clEnqueueReadBuffer(queue, source, CL_TRUE, 0, sizeof own, &own, 0, NULL, NULL);
        EXPECT(later);
        cl.clReleaseEvent(event);
    }
}

static void a_wait_follows_events_through_queues(void)
{
    bool first, later, apart;
    cl_command_queue second = new_queue(), third = new_queue(), other = new_queue();
    start_read(other, &apart, NULL);
    start_read(queue, &first, NULL);
    cl_event events[4] = {marker_after(queue, NULL)};
    start_read(queue, &later, NULL);
    events[1] = marker_after(second, events[0]);
    events[2] = marker_after(second, NULL);
    events[3] = marker_after(third, events[2]);
    for (size_t i = 0; i < COUNT(events); i++)
        cl.clReleaseEvent(events[i]);
    cl.clReleaseCommandQueue(third);
    EXPECT(first && !later && !apart);
    cl.clFinish(queue);
    EXPECT(later && !apart);
    cl.clReleaseCommandQueue(second);
    cl.clReleaseCommandQueue(other);
    EXPECT(apart);
}

static void gates_open_by_themselves(void)
{
    bool flushed, unflushed;
    start_read(queue, &flushed, NULL);
    cl.clFlush(queue);
    start_read(queue, &unflushed, NULL);
    bench_pass(0.05);
    EXPECT(!flushed);
    bench_pass(0.06);
    EXPECT(flushed && !unflushed);
    bench_pass(1.8);
    EXPECT(!unflushed);
    bench_pass(0.2);
    EXPECT(unflushed);
}

static void the_timer_starts_again_after_a_rest(void)
{
    bool has_run;
    for (int i = 0; i < 1000; i++)
        bench_pass(0.01);
    start_read(queue, &has_run, NULL);
    bench_pass(3);
    EXPECT(has_run);
}

static void a_program_that_never_waits_has_few_gates(void)
{
    static bool have_run[1100];
    for (size_t i = 0; i < 20; i++) {
        start_read(queue, &have_run[i], NULL);
        cl.clFlush(queue);
    }
    EXPECT(have_run[15] && !have_run[16]);
    cl.clFinish(queue);
    for (size_t i = 0; i < COUNT(have_run); i++)
        start_read(queue, &have_run[i], NULL);
    EXPECT(have_run[99] && !have_run[100]);
    cl.clFinish(queue);
}

static void a_malformed_list_is_refused(void)
{
    bool flag = false;
    EXPECT(cl.clEnqueueReadBuffer(queue, source, CL_FALSE, 0, 1, &flag, 1, NULL, NULL) ==
           CL_INVALID_EVENT_WAIT_LIST);
}

static atomic_int working, wrong;

/* Each round reads in the shared queue, and waits for that through a queue of its own. */
static void *read_in_rounds(void *unused)
{
    cl_command_queue own = new_queue();
    for (int i = 0; i < 2000; i++) {
        bool has_run;
        cl_event event = NULL;
        start_read(queue, &has_run, &event);
        cl_event marker = marker_after(own, event);
        if (i % 4 == 0)
            cl.clFlush(own);
        if (i % 3 == 0)
            cl.clWaitForEvents(1, &marker);
        else
            cl.clFinish(i % 3 == 1 ? own : queue);
        wrong += !has_run;
        cl.clReleaseEvent(event);
        cl.clReleaseEvent(marker);
    }
    cl.clReleaseCommandQueue(own);
    working--;
    return unused;
}

/* With a clock that stands still, a gate that no wait opens is a hang. */
static void threads_share_a_queue(bool clock_runs)
{
    pthread_t threads[4];
    working = COUNT(threads);
    for (size_t i = 0; i < COUNT(threads); i++)
        pthread_create(&threads[i], NULL, read_in_rounds, NULL);
    while (clock_runs && working)
        bench_pass(1), sched_yield();
    for (size_t i = 0; i < COUNT(threads); i++)
        pthread_join(threads[i], NULL);
    EXPECT(!wrong);
}

static void ignore_memory(cl_mem mem, void *data)
{
    (void)mem, (void)data;
}

/* This lasts for the rest of the process. */
static void with_a_destructor_a_flush_opens_at_once(void)
{
    bool has_run;
    cl.clSetMemObjectDestructorCallback(source, ignore_memory, NULL);
    start_read(queue, &has_run, NULL);
    EXPECT(!has_run);
    cl.clFlush(queue);
    EXPECT(has_run);
}

static void *find_any_function(cl_platform_id platform, const char *name)
{
    (void)platform, (void)name;
    return &source;
}

/* So does this. */
static void an_extensions_commands_end_all_holding(void)
{
    bool before, after;
    start_read(queue, &before, NULL);
    cl.clGetExtensionFunctionAddressForPlatform(NULL, "clEnqueueSomething");
    start_read(queue, &after, NULL);
    EXPECT(before && after);
}

int main(void)
{
    bench_driver()->clGetExtensionFunctionAddressForPlatform = find_any_function;
    bench_start(BENCH_GPU);
    source = cl.clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof(bool), &(bool){true}, NULL);
    each_wait_opens_only_what_it_needs();
    a_wait_follows_events_through_queues();
    gates_open_by_themselves();
    the_timer_starts_again_after_a_rest();
    a_program_that_never_waits_has_few_gates();
    a_malformed_list_is_refused();
    threads_share_a_queue(false);
    threads_share_a_queue(true);
    with_a_destructor_a_flush_opens_at_once();
    an_extensions_commands_end_all_holding();
    cl.clReleaseMemObject(source);
    EXPECT(bench_stop());
    return failures != 0;
}
