#include "os/thread.h"

#include <stdatomic.h>

static atomic_uint workers;

unsigned thread_workers(void)
{
    return workers;
}

struct work_queue {
    void *const *items;
    size_t count;
    void (*work)(void *item);
    atomic_size_t next;
};

static void work_through(void *argument)
{
    struct work_queue *queue = argument;
    workers++;
    for (size_t i; (i = atomic_fetch_add(&queue->next, 1)) < queue->count;)
        queue->work(queue->items[i]);
    workers--;
}

void thread_each_item(void *const *items, size_t count, unsigned threads, void (*work)(void *item))
{
    struct work_queue queue = {items, count, .work = work};
    struct thread *helpers = mem_array(threads, sizeof *helpers);
    size_t started = 0;
    for (; started + 1 < threads && started + 1 < count; started++) {
        helpers[started] = (struct thread){work_through, .argument = &queue};
        if (!thread_start(&helpers[started]))
            break;
    }
    work_through(&queue);
    while (started)
        thread_join(&helpers[--started]);
}
