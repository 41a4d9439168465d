#include "os/thread.h"

#include "os/win/wide.h"

static SRWLOCK lock = SRWLOCK_INIT;
static CONDITION_VARIABLE changed = CONDITION_VARIABLE_INIT;

static DWORD WINAPI run(void *argument)
{
    const struct thread *thread = argument;
    thread->work(thread->argument);
    return 0;
}

bool thread_start(struct thread *thread)
{
    thread->handle = (uintptr_t)CreateThread(NULL, 0, run, thread, 0, NULL);
    return thread->handle;
}

void thread_join(struct thread *thread)
{
    WaitForSingleObject((HANDLE)thread->handle, INFINITE);
    CloseHandle((HANDLE)thread->handle);
}

void thread_enter(void)
{
    AcquireSRWLockExclusive(&lock);
}

void thread_leave(void)
{
    ReleaseSRWLockExclusive(&lock);
}

void thread_wait(void)
{
    SleepConditionVariableSRW(&changed, &lock, INFINITE, 0);
}

void thread_wake(void)
{
    WakeAllConditionVariable(&changed);
}

void thread_sleep(double seconds)
{
    Sleep((DWORD)(seconds * 1e3));
}
