#include "os/proc.h"

#include "base/path.h"
#include "os/conditions.h"
#include "os/fs.h"
#include "os/interrupt.h"
#include "os/log_file.h"
#include "os/posix/errors.h"
#include "os/sys.h"
#include "os/thread.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

enum { CAPTURE_LIMIT = 32 << 20, POLL_MS = 50 };
/* Pairs of descriptors: the parent holds [0] and the child [1]. REPORT carries exec's errno. */
enum { INPUT, OUTPUT, LOG, REPORT, CHANNELS };
extern char **environ;

static char **changed_environment(const struct strings *changes)
{
    static char *none[] = {NULL};
    struct strings current = sys_environment();
    struct strings entries = proc_environment(&current, changes);
    return entries.count ? (char **)entries.items : none;
}

static _Noreturn void become_child(const struct proc *proc, int channels[][2], char **env)
{
    /* The child gets its own process group, so that we can kill all of it. Ctrl-C then does not
     * reach it, so it must be killed when we end. */
    setsid();
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
    dup2(channels[INPUT][1], 0);
    dup2(channels[proc->split ? OUTPUT : LOG][1], 1);
    dup2(channels[LOG][1], 2);
    if (proc->as_caller)
        conditions_restore(&proc->reset);
    if (!proc->folder || chdir(proc->folder) == 0)
        execve(proc->argv.items[0], (char **)proc->argv.items, env);
    int code = errno;
    _exit(write(channels[REPORT][1], &code, sizeof code) < 0 ? 126 : 127);
}

static void close_channel(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

/* Writes pending input and reads available output. False if there was neither. */
static bool exchange(const struct proc *proc, int channels[][2], size_t *sent, struct buf *captured,
                     int wait_ms)
{
    struct pollfd ready[] = {{channels[INPUT][0], POLLOUT, 0},
                             {channels[OUTPUT][0], POLLIN, 0},
                             {channels[LOG][0], POLLIN, 0}};
    if (poll(ready, COUNT(ready), wait_ms) <= 0)
        return false;
    if (ready[INPUT].revents) {
        ssize_t put = send(ready[INPUT].fd, (const char *)proc->input + *sent,
                           proc->input_size - *sent, MSG_NOSIGNAL | MSG_DONTWAIT);
        *sent += put > 0 ? (size_t)put : 0;
        if (*sent == proc->input_size || (put < 0 && errno != EAGAIN))
            close_channel(&channels[INPUT][0]);
    }
    for (int i = OUTPUT; i <= LOG; i++) {
        char block[1 << 16];
        ssize_t got = ready[i].revents ? read(ready[i].fd, block, sizeof block) : -1;
        if (got > 0 && i == LOG && proc->log_file)
            log_file_add(proc->log_file, block, (size_t)got);
        else if (got > 0 && captured[i].size < CAPTURE_LIMIT)
            buf_add(&captured[i], block, (size_t)got);
        if (ready[i].revents && got <= 0)
            close_channel(&channels[i][0]);
    }
    return true;
}

static bool has_ended(pid_t child)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid;
}

static void supervise(struct proc *proc, pid_t child, int channels[][2])
{
    struct buf captured[CHANNELS] = {0};
    size_t sent = 0;
    double deadline = sys_seconds() + proc->timeout;
    if (!proc->input_size)
        close_channel(&channels[INPUT][0]);
    while (!has_ended(child) && !(proc->stop && *proc->stop) &&
           (proc->steady || !interrupt_pending()) && !(proc->timed_out = sys_seconds() > deadline))
        exchange(proc, channels, &sent, captured, channels[LOG][0] < 0 ? 1 : POLL_MS);
    /* The child is not reaped yet, so its id cannot have been reused for another group. */
    kill(-child, SIGKILL);
    for (int i = 0; i < 100 && exchange(proc, channels, &sent, captured, 0); i++)
        continue;
    int status = 0;
    waitpid(child, &status, 0);
    proc->status = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    if (WIFSIGNALED(status) && !proc->timed_out)
        proc->signal = str_format("signal %d, %s", WTERMSIG(status), strsignal(WTERMSIG(status)));
    proc->output = buf_finish(&captured[OUTPUT]);
    proc->log = buf_finish(&captured[LOG]);
}

bool proc_run(struct proc *proc, struct err *e)
{
    if (!proc->steady && !interrupt_absent(e))
        return false;
    int channels[CHANNELS][2] = {{-1, -1}, {-1, -1}, {-1, -1}, {-1, -1}};
    char **env = changed_environment(&proc->env);
    /* A socket for the input, since it can be written without risking SIGPIPE. */
    thread_enter(); /* no other thread may fork before these are marked close-on-exec */
    bool ok = socketpair(AF_UNIX, SOCK_STREAM, 0, channels[INPUT]) == 0;
    for (int i = OUTPUT; i < CHANNELS; i++)
        ok = ok && pipe(channels[i]) == 0;
    for (int i = 0; ok && i < 2 * CHANNELS; i++)
        fcntl(channels[i / 2][i % 2], F_SETFD, FD_CLOEXEC);
    pid_t child = ok ? fork() : -1;
    if (child == 0)
        become_child(proc, channels, env);
    int code = errno;
    thread_leave();
    for (int i = 0; i < CHANNELS; i++)
        close_channel(&channels[i][1]);
    ok = child > 0 && read(channels[REPORT][0], &code, sizeof code) == 0;
    if (child > 0)
        supervise(proc, child, channels);
    for (int i = 0; i < CHANNELS; i++)
        close_channel(&channels[i][0]);
    errno = code;
    return ok ? proc->steady || interrupt_absent(e) : fail_errno(e, "run", proc->argv.items[0]);
}

const char *proc_find(const char *name)
{
    struct strings folders = str_split(sys_env("PATH") ? sys_env("PATH") : "/usr/bin:/bin", ":");
    LIST_EACH (const char, folder, &folders) {
        const char *path = path_join(folder, name);
        if (*folder == '/' && fs_kind_followed(path) == FS_FILE && access(path, X_OK) == 0)
            return path;
    }
    return NULL;
}

bool proc_detach(const struct proc *proc, struct err *e)
{
    errno = ENOSYS;
    return fail_errno(e, "detach", proc->argv.items[0]);
}
