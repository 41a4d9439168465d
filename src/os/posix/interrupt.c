#include "os/interrupt.h"

#include "os/thread.h"

#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

static const int SIGNALS[] = {SIGINT, SIGTERM, SIGHUP};
static struct sigaction callers[COUNT(SIGNALS)];
static unsigned holds;
static atomic_int received;

static void note(int number)
{
    received = number;
}

void interrupt_hold(void)
{
    const struct sigaction once = {.sa_handler = note, .sa_flags = SA_RESTART | SA_RESETHAND};
    thread_enter();
    for (size_t i = 0; !holds && i < COUNT(SIGNALS); i++)
        if (sigaction(SIGNALS[i], NULL, &callers[i]) == 0 && callers[i].sa_handler != SIG_IGN)
            sigaction(SIGNALS[i], &once, NULL);
    holds++;
    thread_leave();
}

void interrupt_release(void)
{
    thread_enter();
    holds--;
    for (size_t i = 0; !holds && i < COUNT(SIGNALS); i++)
        sigaction(SIGNALS[i], &callers[i], NULL);
    if (!holds && received) {
        raise(received);
        _exit(128 + received); /* a container's first process is immune to its own signals */
    }
    thread_leave();
}

bool interrupt_pending(void)
{
    return received;
}
