/* Running the user's own command. */
#include "os/posix/errors.h"
#include "os/proc.h"
#include "os/sys.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

extern char **environ;

static const int PASSED_ON[] = {SIGINT,  SIGQUIT, SIGTERM, SIGHUP,
                                SIGUSR1, SIGUSR2, SIGALRM, SIGABRT};
static volatile sig_atomic_t command;
static int ending_signal;

static void pass_on(int number, siginfo_t *info, void *context)
{
    int saved = errno;
    (void)context;
    /* A SIGINT or SIGQUIT from the keyboard has reached the command already. */
    if ((number != SIGINT && number != SIGQUIT) || info->si_pid || info->si_code == SI_USER)
        kill(command, number);
    errno = saved;
}

static bool become(const struct proc *proc, int *status, struct err *e)
{
    struct strings current = sys_environment(), entries = proc_environment(&current, &proc->env);
    sys_restore();
    environ = (char **)entries.items;
    execvp(proc->argv.items[0], (char **)proc->argv.items);
    *status = errno == ENOENT ? 127 : 126;
    return fail_errno(e, "run", proc->argv.items[0]);
}

static _Noreturn void become_child(const struct proc *proc, const sigset_t *mask)
{
    struct err e = {0};
    int status = 0;
#ifdef __linux__
    /* SIGKILL is the one signal that we cannot pass on. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
    for (size_t i = 0; i < COUNT(PASSED_ON); i++)
        if (signal(PASSED_ON[i], SIG_DFL) == SIG_IGN)
            signal(PASSED_ON[i], SIG_IGN);
    pthread_sigmask(SIG_SETMASK, mask, NULL);
    become(proc, &status, &e);
    fprintf(stderr, "error: %s\n", e.message);
    _exit(status);
}

bool proc_hand_over(struct proc *proc, int *status, struct err *e)
{
    const struct sigaction passing = {.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO | SA_RESTART};
    struct sigaction before[COUNT(PASSED_ON)];
    sigset_t held, mask;
    siginfo_t ending = {0};
    fflush(NULL);
    /* Block these signals until there is a command to pass them to. */
    sigemptyset(&held);
    for (size_t i = 0; i < COUNT(PASSED_ON); i++)
        sigaddset(&held, PASSED_ON[i]);
    pthread_sigmask(SIG_BLOCK, &held, &mask);
    signal(SIGCHLD, SIG_DFL); /* if it is ignored, the command's status is lost */
    if ((command = fork()) == 0)
        become_child(proc, &mask);
    bool ok = command > 0 || fail_errno(e, "run", proc->argv.items[0]);
    for (size_t i = 0; ok && i < COUNT(PASSED_ON); i++)
        sigaction(PASSED_ON[i], &passing, &before[i]);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    if (!ok)
        return false;
    /* Reap the command last, so that its process id is not reused while we may still signal it. */
    while (waitid(P_PID, (id_t)command, &ending, WEXITED | WNOWAIT) != 0 && errno == EINTR)
        continue;
    for (size_t i = 0; i < COUNT(PASSED_ON); i++)
        sigaction(PASSED_ON[i], &before[i], NULL);
    waitpid(command, NULL, 0);
    ending_signal = ending.si_code == CLD_EXITED ? 0 : ending.si_status;
    *status = ending_signal ? 128 + ending_signal : ending.si_status;
    return true;
}

bool proc_has_crashed(int status)
{
    int number = status - 128;
    return number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGABRT;
}

bool proc_was_interrupted(int status)
{
    int number = status - 128;
    return number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT;
}

void proc_end_like_command(void)
{
    if (!ending_signal)
        return;
    fflush(NULL);
    /* Dump no core of our own: the command's is the one that matters. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    signal(ending_signal, SIG_DFL);
    raise(ending_signal);
}
