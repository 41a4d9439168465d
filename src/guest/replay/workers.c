#include "guest/replay/workers.h"

#include "guest/layer/table.h"
#include "guest/layer/text.h"
#include "guest/replay/passes.h"
#include "like/record_format.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WORKERS = 2 };

static int inputs[WORKERS]; /* the pipes on which the workers receive job numbers */
static size_t started;

static char *path_of(const char *stem, unsigned number)
{
    struct text path = {0};
    text_add(&path, JOB_PATH_FORMAT, stem, number);
    return path.data;
}

struct open_job workers_open_job(const char *stem, unsigned number)
{
    struct stat status;
    char *path = path_of(stem, number);
    struct open_job out = {.file = open(path, O_RDONLY | O_NOFOLLOW)};
    free(path);
    if (out.file < 0 || fstat(out.file, &status) != 0 || status.st_uid != geteuid() ||
        (size_t)status.st_size < sizeof *out.job)
        return out;
    out.size = (size_t)status.st_size;
    void *mapped = mmap(NULL, out.size, PROT_READ, MAP_SHARED, out.file, 0);
    out.job = mapped == MAP_FAILED ? NULL : mapped;
    return out;
}

void workers_close_job(const struct open_job *job)
{
    if (job->job)
        munmap((void *)job->job, job->size);
    if (job->file >= 0)
        close(job->file);
}

void workers_remove_job(const char *stem, unsigned number)
{
    char *path = path_of(stem, number);
    unlink(path);
    free(path);
}

static void work(const char *stem, int input)
{
    for (unsigned number; read(input, &number, sizeof number) == sizeof number;) {
        struct open_job job = workers_open_job(stem, number);
        if (job.job)
            passes_replay(job.job, job.file);
        workers_close_job(&job);
        workers_remove_job(stem, number);
    }
}

static void close_inputs(void)
{
    for (size_t i = 0; i < started; i++)
        close(inputs[i]);
}

/* Starts a worker, and returns its pipe. If the worker cannot start, its jobs stay on the disk, and
 * count as not done. */
static int start(const char *stem)
{
    int ends[2];
    if (pipe(ends) != 0)
        return -1;
    if (fork() == 0) {
        close_inputs();
        close(ends[1]);
        work(stem, ends[0]);
        _exit(0);
    }
    close(ends[0]);
    return ends[1];
}

static size_t least_busy(void)
{
    int waiting[WORKERS] = {0};
    size_t best = 0;
    for (size_t i = 0; i < started; i++) {
        ioctl(inputs[i], FIONREAD, &waiting[i]);
        best = waiting[i] < waiting[best] ? i : best;
    }
    return started < WORKERS ? started : best;
}

void workers_give(const char *stem, unsigned number, uintptr_t key)
{
    static struct table names;
    struct assigned {
        struct node node;
        size_t worker;
    } *name = table_find(&names, key);
    if (!name) {
        name = zeroed(sizeof *name);
        name->worker = least_busy();
        table_add(&names, &name->node, key);
    }
    if (name->worker == started) {
        int input = start(stem);
        inputs[started++] = input;
    }
    (void)!write(inputs[name->worker], &number, sizeof number);
}

void workers_wait(void)
{
    close_inputs();
    while (wait(NULL) > 0)
        continue;
}
