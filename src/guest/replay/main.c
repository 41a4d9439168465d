/* The program that replays one process's launches on a simulator. The layer starts it with three
 * arguments: the layer's path, the record's folder, and the prefix of the jobs' paths.
 *
 * It reads the jobs' numbers from stdin. Its stdout is the lock file that like/record_format.h
 * describes. It prints each fault on stderr, for the layer to pass on.
 *
 * It outlives a program that crashes, so that the crash still gets its line. */
#include "guest/layer/settings.h"
#include "guest/layer/table.h"
#include "guest/layer/text.h"
#include "guest/replay/workers.h"
#include "like/record_format.h"

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { POLL_MS = 10 };

/* Detaches from the user's program, and closes the files inherited from it. Otherwise the reader of
 * one of the program's pipes would go on waiting for its end. */
static void leave_program(void)
{
    sigset_t none;
    if (fork() != 0)
        _exit(0);
    setsid();
    DIR *descriptors = opendir("/proc/self/fd");
    for (struct dirent *entry; descriptors && (entry = readdir(descriptors));) {
        int descriptor = (int)strtol(entry->d_name, NULL, 10);
        if (descriptor > STDERR_FILENO && descriptor != dirfd(descriptors))
            close(descriptor);
    }
    if (descriptors)
        closedir(descriptors);
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGCHLD, SIG_DFL), signal(SIGALRM, SIG_DFL), signal(SIGPROF, SIG_DFL);
    signal(SIGPIPE, SIG_IGN), signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    /* The program reads our lines only when it exits. */
    fcntl(STDERR_FILENO, F_SETFL, O_NONBLOCK);
}

/* Replays or discards a job. Returns false if the job must wait for its real launch. */
static bool try_job(const char *stem, unsigned number, bool may_wait)
{
    struct open_job opened = workers_open_job(stem, number);
    const struct job *job = opened.job;
    bool is_wanted = job && job->state != JOB_REFUSED;
    bool is_filled = is_wanted && __atomic_load_n(&job->is_filled, __ATOMIC_ACQUIRE);
    bool waits = is_wanted && may_wait && (!is_filled || job->state == JOB_WAITING);
    uintptr_t name = is_filled ? table_key(job_at(job, job->name), job->name.size) : 0;
    workers_close_job(&opened);
    if (is_filled && !waits)
        workers_give(stem, number, name);
    else if (!waits)
        workers_remove_job(stem, number);
    return !waits;
}

int main(int count, char **arguments)
{
    struct text numbers = {0}, path = {0};
    if (count != 4 || !settings_read(arguments[1]))
        return EXIT_FAILURE;
    const char *stem = arguments[3];
    settings.record = arguments[2];
    settings.error_start = "";
    leave_program();
    for (bool is_open = true; is_open;) {
        char part[4096];
        if (poll(&(struct pollfd){STDIN_FILENO, .events = POLLIN}, 1, numbers.size ? POLL_MS : -1) >
            0) {
            ssize_t size = read(STDIN_FILENO, part, sizeof part);
            if ((is_open = size > 0))
                text_add_bytes(&numbers, part, (size_t)size);
        }
        for (size_t at = 0; at + sizeof(unsigned) <= numbers.size;) {
            if (try_job(stem, *(unsigned *)(numbers.data + at), is_open))
                memmove(numbers.data + at, numbers.data + at + sizeof(unsigned),
                        (numbers.size -= sizeof(unsigned)) - at);
            else
                at += sizeof(unsigned);
        }
    }
    workers_wait();
    text_add(&path, "%s" REPLAY_LOCK_SUFFIX, stem);
    unlink(path.data);
    free(numbers.data), free(path.data);
    return EXIT_SUCCESS;
}
