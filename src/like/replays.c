#include "like/replays.h"

#include "base/path.h"
#include "like/record.h"
#include "os/fs.h"
#include "os/interrupt.h"
#include "os/sys.h"
#include "os/thread.h"

#include <string.h>

static const double POLL_SECONDS = 0.02, QUIET_SECONDS = 2;

struct job {
    const char *path, *lock;
    enum job_state { JOB_WAITS, JOB_ENDED, JOB_LOST } state;
};
LIST_TYPE(job_list, struct job);

static void look_at(struct job *job)
{
    /* Check the lock before the file, since a process releases its lock just after its last job. */
    bool is_held = fs_has_exclusive_lock(job->lock);
    job->state = fs_kind(job->path) == FS_MISSING ? JOB_ENDED : is_held ? JOB_WAITS : JOB_LOST;
}

static struct job_list find_jobs(const char *record)
{
    struct job_list jobs = {0};
    struct strings folders = record_folders(record);
    LIST_EACH (const char, folder, &folders) {
        struct strings names =
            str_equal(path_name(folder), REPLAYS_FOLDER) ? fs_list(folder) : (struct strings){0};
        LIST_EACH (const char, name, &names) {
            const char *dash = strrchr(name, '-');
            if (!dash || !str_ends(name, REPLAY_JOB_SUFFIX))
                continue;
            struct job *job = MEM_NEW(struct job);
            job->path = path_join(folder, name);
            job->lock = str_format("%s/%.*s" REPLAY_LOCK_SUFFIX, folder, (int)(dash - name), name);
            look_at(job);
            list_add(&jobs, job);
        }
    }
    return jobs;
}

static size_t count_jobs(const struct job_list *jobs, enum job_state state)
{
    size_t count = 0;
    LIST_EACH (const struct job, job, jobs)
        count += job->state == state;
    return count;
}

size_t replays_wait(const char *record, double patience, struct events *events)
{
    struct job_list jobs = find_jobs(record);
    double start = sys_seconds(), last_end = start;
    bool has_told = false;
    for (size_t left; patience && (left = count_jobs(&jobs, JOB_WAITS)) && !interrupt_pending();) {
        if (sys_seconds() - last_end >= patience) {
            say_warning(events,
                        "gave up waiting for the simulator, since no replay has ended in %g s",
                        patience);
            break;
        }
        if (!has_told && (has_told = sys_seconds() - start >= QUIET_SECONDS))
            say_step(events, "Waiting for the replay of %zu launch%s.", left,
                     left == 1 ? "" : "es");
        thread_sleep(POLL_SECONDS);
        LIST_EACH (struct job, job, &jobs)
            if (job->state == JOB_WAITS)
                look_at(job);
        if (count_jobs(&jobs, JOB_WAITS) < left)
            last_end = sys_seconds();
        /* A program that still runs may have added more. */
        if (!count_jobs(&jobs, JOB_WAITS))
            jobs = find_jobs(record);
    }
    return jobs.count - count_jobs(&jobs, JOB_ENDED);
}

const char *replays_describe_undone(size_t count)
{
    return str_format("%zu launch%s not checked, since the simulator did not finish", count,
                      count == 1 ? " was" : "es were");
}
