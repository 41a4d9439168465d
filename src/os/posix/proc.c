#include "os/proc.h"

#include "base/path.h"
#include "os/fs.h"
#include "os/posix/errors.h"
#include "os/sys.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CAPTURE_LIMIT = 32 << 20, POLL_MS = 50 };
/* Pairs of descriptors: the parent holds [0] and the child [1]. REPORT carries exec's errno. */
enum { INPUT, OUTPUT, LOG, REPORT, CHANNELS };
static const char MEMORY_PATH[] = "/proc/self/fd/";

void proc_args(struct proc *proc, ...)
{
    va_list args;
    va_start(args, proc);
    for (const char *argument; (argument = va_arg(args, const char *));)
        list_add(&proc->argv, argument);
    va_end(args);
}

static bool same_variable(const char *a, const char *b)
{
    size_t length = strcspn(a, "=");
    return length == strcspn(b, "=") && strncmp(a, b, length) == 0;
}

static char **changed_environment(const struct list *changes)
{
    struct list all = {0};
    for (char **entry = environ; *entry; entry++)
        list_add(&all, *entry);
    list_extend(&all, changes);
    char **result = mem_array(all.count + 1, sizeof *result);
    for (size_t i = 0, kept = 0; i < all.count; i++) {
        bool keep = strchr(all.items[i], '=');
        for (size_t later = i + 1; keep && later < all.count; later++)
            keep = !same_variable(all.items[i], all.items[later]);
        if (keep)
            result[kept++] = all.items[i];
    }
    return result;
}

static _Noreturn void become_child(const struct proc *proc, int channels[][2], char **env)
{
    /* Its own group, to be killed as one; so Ctrl-C misses it, and it must die with us. */
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(channels[INPUT][1], 0);
    dup2(channels[proc->split ? OUTPUT : LOG][1], 1);
    dup2(channels[LOG][1], 2);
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

/* Moves what is ready in either direction. False if nothing was. */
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
        if (got > 0 && captured[i].size < CAPTURE_LIMIT)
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
    while (!has_ended(child) && !(proc->timed_out = sys_seconds() > deadline))
        exchange(proc, channels, &sent, captured, channels[LOG][0] < 0 ? 1 : POLL_MS);
    /* The child is not reaped yet, so its id still names its own group. */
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
    int channels[CHANNELS][2] = {{-1, -1}, {-1, -1}, {-1, -1}, {-1, -1}};
    char **env = changed_environment(&proc->env);
    /* A socket for the input, since it can be written without risking SIGPIPE. */
    bool ok = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channels[INPUT]) == 0;
    for (int i = OUTPUT; i < CHANNELS; i++)
        ok = ok && pipe2(channels[i], O_CLOEXEC) == 0;
    pid_t child = ok ? fork() : -1;
    if (child == 0)
        become_child(proc, channels, env);
    int code = errno;
    for (int i = 0; i < CHANNELS; i++)
        close_channel(&channels[i][1]);
    ok = child > 0 && read(channels[REPORT][0], &code, sizeof code) == 0;
    if (child > 0)
        supervise(proc, child, channels);
    for (int i = 0; i < CHANNELS; i++)
        close_channel(&channels[i][0]);
    errno = code;
    return ok || fail_errno(e, "run", proc->argv.items[0]);
}

int proc_replace(const struct proc *proc, struct err *e)
{
    fflush(NULL);
    sys_restore();
    execvpe(proc->argv.items[0], (char **)proc->argv.items, changed_environment(&proc->env));
    int status = errno == ENOENT ? 127 : 126;
    fail_errno(e, "run", proc->argv.items[0]);
    return status;
}

const char *proc_find(const char *name)
{
    struct list folders = str_split(sys_env("PATH") ? sys_env("PATH") : "/usr/bin:/bin", ":");
    LIST_EACH (const char, folder, &folders) {
        const char *path = path_join(folder, name);
        if (*folder == '/' && fs_kind_followed(path) == FS_FILE && access(path, X_OK) == 0)
            return path;
    }
    return NULL;
}

bool proc_stage_image(const void *image, size_t size, const char *scratch, const char **path,
                      struct err *e)
{
    struct fs_writer file = {"memory", memfd_create("ocl-setup-probe", MFD_CLOEXEC)};
    if (file.handle >= 0) {
        /* Not executable under vm.memfd_noexec, and not there at all with no /proc. */
        *path = str_format("%s%d", MEMORY_PATH, (int)file.handle);
        if (fs_put(&file, image, size, e) && access(*path, X_OK) == 0)
            return true;
        close((int)file.handle);
    }
    *path = path_join(scratch, "ocl-setup-probe");
    return fs_create(*path, true, &file, e) && fs_finish(&file, fs_put(&file, image, size, e), e);
}
