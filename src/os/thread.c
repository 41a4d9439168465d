#include "os/thread.h"

#include <stdatomic.h>

static atomic_uint workers;

unsigned thread_workers(void)
{
    return workers;
}

struct crew {
    const struct list *items;
    void (*work)(void *item);
    atomic_size_t next;
};

static void work_through(void *argument)
{
    struct crew *crew = argument;
    workers++;
    for (size_t i; (i = atomic_fetch_add(&crew->next, 1)) < crew->items->count;)
        crew->work(crew->items->items[i]);
    workers--;
}

void thread_each(const struct list *items, unsigned threads, void (*work)(void *item))
{
    struct crew crew = {.items = items, .work = work};
    struct thread *helpers = mem_array(threads, sizeof *helpers);
    size_t started = 0;
    for (; started + 1 < threads && started + 1 < items->count; started++) {
        helpers[started] = (struct thread){work_through, .argument = &crew};
        if (!thread_start(&helpers[started]))
            break;
    }
    work_through(&crew);
    while (started)
        thread_join(&helpers[--started]);
}
