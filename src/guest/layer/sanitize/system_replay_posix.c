#include "guest/layer/sanitize/system_replay.h"

#include "guest/layer/settings.h"
#include "guest/layer/system.h"
#include "like/record_format.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* The program waits while its unfinished jobs take more disk space than MOST_WAITING_BYTES. It
 * gives up after LONGEST_WAIT_MS, since they may depend on a launch that the program is holding
 * back. */
enum {
    MOST_WAITING_BYTES = 1 << 30,
    LONGEST_WAIT_MS = 60000,
    STEP_MS = 20,
    FIRST_SPARE_DESCRIPTOR = 10
};

/* All are under LOCK_REPLAYS. */
static pid_t owner;      /* a forked child starts its own replay process */
static int channel = -1; /* a socket: job numbers go out, and printed lines come back */
static struct text stem; /* the prefix of the lock's and the jobs' paths */
static size_t *sizes;    /* of the jobs, by number; 0 for one that is known to be done */
static unsigned count, first_waiting;

/* Moves a descriptor to a high number. If the program has closed a standard stream, a new
 * descriptor could be 0, 1 or 2, which spawn() overwrites in the child. */
static int set_aside(int descriptor)
{
    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, FIRST_SPARE_DESCRIPTOR);
    close(descriptor);
    return moved;
}

/* The replay process detaches at once, so the program never sees a child that it did not start. It
 * gets an empty environment, since the program's variables may preload libraries or change the
 * simulator's checks. */
static bool spawn(int socket, int lock)
{
    struct text program = {0};
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    pid_t child = 0;
    text_add(&program, "%s" LAYER_REPLAY_SUFFIX, system_own_path());
    char *arguments[] = {program.data, (char *)system_own_path(), (char *)settings.record,
                         stem.data, NULL};
    posix_spawnattr_init(&attributes);
#ifdef POSIX_SPAWN_USEVFORK
    /* Without this flag an old glibc forks, and our fork handler would wait for the lock that we
     * hold. */
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_USEVFORK);
#endif
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, lock, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, socket, STDERR_FILENO);
    bool ok =
        posix_spawn(&child, program.data, &actions, &attributes, arguments, (char *[]){NULL}) == 0;
    while (ok && waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    free(program.data);
    return ok;
}

static void start(void)
{
    struct text path = {0};
    int ends[2];
    owner = getpid();
    channel = -1;
    stem.size = count = first_waiting = 0;
    text_add(&stem, "%s/" REPLAYS_FOLDER, settings.record);
    if (mkdir(stem.data, 0700) == 0)
        chmod(stem.data, 01777); /* the same mode as the record's folder */
    text_add(&stem, "/%ld.%.0f", (long)owner, system_seconds() * 1e6);
    text_add(&path, "%s" REPLAY_LOCK_SUFFIX, stem.data);
    int lock = set_aside(open(path.data, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
    if (lock >= 0 && fchmod(lock, 0644) == 0 && flock(lock, LOCK_EX) == 0 &&
        socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0) {
        int ours = set_aside(ends[0]), theirs = set_aside(ends[1]);
        if (spawn(theirs, lock))
            channel = ours;
        else
            close(ours);
        close(theirs);
    }
    close(lock);
    free(path.data);
}

static size_t waiting_bytes(void)
{
    struct text path = {0};
    size_t bytes = 0;
    for (unsigned i = first_waiting; i < count; i++) {
        path.size = 0;
        text_add(&path, JOB_PATH_FORMAT, stem.data, i);
        if (sizes[i] && access(path.data, F_OK) != 0)
            sizes[i] = 0;
        bytes += sizes[i];
        first_waiting += !bytes;
    }
    free(path.data);
    return bytes;
}

static bool has_room(size_t size)
{
    static bool has_given_up;
    for (int waited = 0; waiting_bytes() + size > MOST_WAITING_BYTES; waited += STEP_MS) {
        /* With no events requested, poll returns early only if the replay process has gone. */
        has_given_up |=
            waited >= LONGEST_WAIT_MS || poll(&(struct pollfd){.fd = channel}, 1, STEP_MS) > 0;
        if (has_given_up)
            return false;
    }
    has_given_up = false;
    return true;
}

struct job *system_new_job(size_t size)
{
    struct text path = {0};
    struct job *job = NULL;
    system_lock(LOCK_REPLAYS);
    if (owner != getpid())
        start();
    if (channel >= 0 && has_room(size)) {
        text_add(&path, JOB_PATH_FORMAT, stem.data, count);
        job = system_map_new_file(path.data, size, true);
        sizes = resized(sizes, (count + 1) * sizeof *sizes);
        sizes[count] = size;
        if (job && send(channel, &count, sizeof count, MSG_NOSIGNAL) != sizeof count) {
            system_unmap_job(job, size);
            job = NULL;
        }
        if (!job)
            unlink(path.data);
        count++;
    }
    system_unlock(LOCK_REPLAYS);
    free(path.data);
    return job;
}

void system_unmap_job(struct job *job, size_t size)
{
    munmap(job, size);
}

void system_finish_replays(struct text *lines)
{
    char part[4096];
    system_lock(LOCK_REPLAYS);
    if (owner == getpid() && channel >= 0 && shutdown(channel, SHUT_WR) == 0)
        for (ssize_t size;
             (size = read(channel, part, sizeof part)) > 0 || (size && errno == EINTR);)
            text_add_bytes(lines, part, size > 0 ? (size_t)size : 0);
    system_unlock(LOCK_REPLAYS);
}
