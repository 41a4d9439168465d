/* Running the user's own command. */
#include "os/posix/errors.h"
#include "os/proc.h"
#include "os/sys.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LOG_LIMIT = 1 << 20, POLL_MS = 20 };
extern char **environ;

static volatile sig_atomic_t command;

static void pass_on(int number)
{
    kill(command, number);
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

static void gather(int fd, struct buf *log)
{
    char block[1 << 14];
    for (ssize_t got; (got = read(fd, block, sizeof block)) > 0;)
        if (log->size < LOG_LIMIT)
            buf_add(log, block, (size_t)got);
}

bool proc_hand_over(struct proc *proc, int *status, struct err *e)
{
    fflush(NULL);
    if (!proc->pipe && !proc->wait)
        return become(proc, status, e);
    /* As a writer too, so that it never reads as ended between the command's own opens. */
    int fd = proc->pipe && mkfifo(proc->pipe, 0600) == 0
                 ? open(proc->pipe, O_RDWR | O_NONBLOCK | O_CLOEXEC)
                 : -1;
    pid_t child = proc->pipe && fd < 0 ? -1 : fork();
    if (child < 0)
        return fail_errno(e, "run", proc->argv.items[0]);
    if (child == 0) {
        become(proc, status, e);
        fprintf(stderr, "error: %s\n", e->message);
        _exit(*status);
    }
    command = child;
    /* The terminal sends Ctrl-C to the command itself. */
    signal(SIGINT, SIG_IGN);
    signal(SIGTERM, pass_on);
    signal(SIGHUP, pass_on);
    struct buf log = {0};
    int ending = 0;
    for (bool ended = false; !ended; gather(fd, &log)) {
        ended = waitpid(child, &ending, proc->pipe ? WNOHANG : 0) != 0;
        poll(&(struct pollfd){fd, POLLIN, 0}, 1, ended ? 0 : POLL_MS);
    }
    if (proc->pipe)
        close(fd);
    proc->log = buf_finish(&log);
    *status = WIFEXITED(ending) ? WEXITSTATUS(ending) : 128 + WTERMSIG(ending);
    return true;
}
