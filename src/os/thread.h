/* Threads, and "the thread lock": one mutex that all of them share. */
#ifndef OS_THREAD_H
#define OS_THREAD_H

#include "base/list.h"

#include <stdbool.h>
#include <stdint.h>

/* Calls `work` for each item, in order, on up to `threads` threads, and waits for all. */
#define thread_each(list, threads, work)                                                           \
    thread_each_item((void *const *)(list)->items, (list)->count, threads, work)
void thread_each_item(void *const *items, size_t count, unsigned threads, void (*work)(void *item));

/* How many threads are inside thread_each. */
unsigned thread_workers(void);

struct thread {
    void (*work)(void *argument);
    void *argument;
    uintptr_t handle;
};

/* False if the system cannot start another thread. */
bool thread_start(struct thread *thread);
void thread_join(struct thread *thread);

/* Take and release the thread lock, which is for short sections. thread_wait releases it until
 * another thread calls thread_wake. */
void thread_enter(void);
void thread_leave(void);
void thread_wait(void);
void thread_wake(void);

void thread_sleep(double seconds);

#endif
