#include "guest/layer/sanitize/system_pages.h"

#include "guest/layer/api.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/ucontext.h>
#include <unistd.h>

size_t system_page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

void *system_reserve_pages(size_t size)
{
    void *start = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return start == MAP_FAILED ? NULL : start;
}

void system_free_pages(void *start, size_t size)
{
    munmap(start, size);
}

bool system_set_pages(void *start, size_t size, bool is_open)
{
    return mprotect(start, size, is_open ? PROT_READ | PROT_WRITE : PROT_NONE) == 0;
}

static const int SIGNALS[] = {SIGSEGV, SIGBUS, SIGILL};

/* Other code may install a handler over ours, and pass its faults on to ours. To get ahead of it
 * again, we install a different function: with the same one, the two would call each other for
 * ever. Each of these functions is a generation, and has its own previous handler in `others`. */
#define GENERATIONS(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7)
enum { GENERATION_COUNT = 8 };

static const struct fault_handler *_Atomic ours;
static struct sigaction others[GENERATION_COUNT][COUNT(SIGNALS)];

static struct fault describe(int number, const siginfo_t *info, const ucontext_t *context)
{
    struct fault fault = {.address = number == SIGILL ? NULL : info->si_addr};
    /* NOLINTBEGIN(performance-no-int-to-ptr) */
#if defined(__linux__) && defined(__x86_64__)
    fault.code = (const void *)context->uc_mcontext.gregs[REG_RIP];
    if (fault.address)
        fault.access = context->uc_mcontext.gregs[REG_ERR] & 2 ? ACCESS_WRITE : ACCESS_READ;
#elif defined(__linux__) && defined(__aarch64__)
    fault.code = (const void *)context->uc_mcontext.pc;
#elif defined(__APPLE__) && defined(__aarch64__)
    fault.code = (const void *)context->uc_mcontext->__ss.__pc;
#else
    (void)context;
#endif
    /* NOLINTEND(performance-no-int-to-ptr) */
    return fault;
}

static void take_signal(size_t generation, int number, siginfo_t *info, void *context)
{
    size_t index = 0;
    while (index + 1 < COUNT(SIGNALS) && SIGNALS[index] != number)
        index++;
    const struct sigaction *other = &others[generation][index];
    int error = errno;
    bool is_sent = info->si_code <= 0;
    struct fault fault = describe(number, info, context);
    fault.is_fatal = other->sa_handler == SIG_DFL || other->sa_handler == SIG_IGN;
    bool is_mended = !is_sent && ours->handle(&fault);
    errno = error;
    if (is_mended)
        return;
    /* Put the previous action back, and let the signal come again. The system then ends the
     * process, or runs a one-shot handler and removes it as that handler expects. */
    if (fault.is_fatal || (other->sa_flags & SA_RESETHAND)) {
        sigaction(number, other, NULL);
        if (is_sent)
            raise(number);
        return;
    }
    sigset_t mask = other->sa_mask;
    if (!(other->sa_flags & SA_NODEFER))
        sigaddset(&mask, number);
    pthread_sigmask(SIG_BLOCK, &mask, NULL);
    if (other->sa_flags & SA_SIGINFO)
        other->sa_sigaction(number, info, context);
    else
        other->sa_handler(number);
    ours->survive();
}

#define DEFINE_HANDLER(generation)                                                                 \
    static void handler_##generation(int number, siginfo_t *info, void *context)                   \
    {                                                                                              \
        take_signal(generation, number, info, context);                                            \
    }
GENERATIONS(DEFINE_HANDLER)

static void (*const HANDLERS[])(int, siginfo_t *, void *) = {
#define HANDLER(generation) handler_##generation,
    GENERATIONS(HANDLER)};

static bool is_ours(const struct sigaction *action)
{
    for (size_t i = 0; i < GENERATION_COUNT; i++)
        if (action->sa_sigaction == HANDLERS[i])
            return true;
    return false;
}

void system_watch_faults(const struct fault_handler *handler)
{
    static atomic_flag is_busy = ATOMIC_FLAG_INIT;
    static size_t generations;
    struct sigaction now;
    if (sigaction(SIGSEGV, NULL, &now) != 0 || is_ours(&now) || atomic_flag_test_and_set(&is_busy))
        return;
    ours = handler;
    /* If we have seen this handler before, use the same generation as then. */
    size_t generation = 0;
    while (generation < generations && others[generation][0].sa_sigaction != now.sa_sigaction)
        generation++;
    for (size_t i = 0; generation < GENERATION_COUNT && i < COUNT(SIGNALS); i++) {
        const struct sigaction action = {.sa_sigaction = HANDLERS[generation],
                                         .sa_flags =
                                             SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART};
        if (sigaction(SIGNALS[i], NULL, &now) != 0 || is_ours(&now))
            continue;
        others[generation][i] = now;
        sigaction(SIGNALS[i], &action, NULL);
    }
    generations += generation == generations && generation < GENERATION_COUNT;
    atomic_flag_clear(&is_busy);
}
