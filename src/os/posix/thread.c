#include "os/thread.h"

#include <poll.h>
#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;

static void *run(void *argument)
{
    const struct thread *thread = argument;
    thread->work(thread->argument);
    return NULL;
}

bool thread_start(struct thread *thread)
{
    pthread_t handle;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 2 << 20); /* musl's default is too small for TLS */
    bool started = pthread_create(&handle, &attributes, run, thread) == 0;
    pthread_attr_destroy(&attributes);
    thread->handle = started ? (uintptr_t)handle : 0;
    return started;
}

void thread_join(struct thread *thread)
{
    pthread_join((pthread_t)thread->handle, NULL);
}

void thread_enter(void)
{
    pthread_mutex_lock(&lock);
}

void thread_leave(void)
{
    pthread_mutex_unlock(&lock);
}

void thread_wait(void)
{
    pthread_cond_wait(&changed, &lock);
}

void thread_wake(void)
{
    pthread_cond_broadcast(&changed);
}

void thread_sleep(double seconds)
{
    poll(NULL, 0, (int)(seconds * 1e3));
}
