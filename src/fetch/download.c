#include "fetch/download.h"

#include "base/path.h"
#include "fetch/http.h"
#include "os/fs.h"
#include "os/sha256.h"
#include "os/sys.h"

#include <stdatomic.h>

enum { THREADS = 4 };
static const uint64_t UNKNOWN_SIZE_LIMIT = 4ULL << 30;

struct batch {
    download_sink *sink;
    void *context;
    struct events *events;
    uint64_t total;
    _Atomic uint64_t done;
    atomic_bool failed;
    struct err error; /* of the first job that failed */
};

struct job {
    struct stream hashed;
    struct batch *batch;
    const struct download *download;
    struct stream *raw;
    struct sha256 *hash;
    uint64_t size;
    bool ended;
    struct fs_writer copy; /* its path is NULL when no copy is being written */
    struct err copy_error;
    struct err error; /* a failed read is remembered, whatever the sink makes of it */
};

static bool mismatch(const struct job *job, const char *found, struct err *e)
{
    const struct package *package = job->download->package;
    err_set(e, ERR_INTEGRITY, "%s is not the expected file: its SHA-256 should be %s, but %s",
            job->download->location, package->sha256, found);
    return err_fix(e, "get the file again from a source that you trust, or correct the digest");
}

static void copy_begin(struct job *job)
{
    const char *keep = job->download->keep;
    if (!keep)
        return;
    const char *partial = str_format("%s.%lu.part", keep, sys_process());
    if (!fs_make_folders(path_parent(keep), &job->copy_error) ||
        !fs_create(partial, false, &job->copy, &job->copy_error))
        job->copy.path = NULL;
}

/* A copy that cannot be made is no reason to fail the download. */
static void copy_end(struct job *job, bool verified)
{
    const char *partial = job->copy.path;
    if (partial && fs_finish(&job->copy, verified && !job->copy_error.kind, &job->copy_error))
        fs_rename(partial, job->download->keep, &job->copy_error);
    if (partial)
        fs_remove_tree(partial, &(struct err){0});
    if (job->copy_error.kind)
        say_warning(job->batch->events, "cannot fill the cache: %s", job->copy_error.message);
}

static bool hashed_read(struct stream *self, const void **data, size_t *size, struct err *e)
{
    struct job *job = (struct job *)self;
    struct batch *batch = job->batch;
    uint64_t expected = job->download->package->size;
    *size = 0;
    if (batch->failed)
        err_set(&job->error, ERR_DOWNLOAD, "stopped");
    if (!job->error.kind && !job->ended && job->raw->read(job->raw, data, size, &job->error)) {
        job->ended = !*size;
        job->size += *size;
        sha256_add(job->hash, *data, *size);
        if (job->copy.path && !job->copy_error.kind)
            fs_put(&job->copy, *data, *size, &job->copy_error);
        uint64_t done = atomic_fetch_add(&batch->done, *size) + *size;
        batch->events->progress(batch->events, done, batch->total, false);
        if (job->size > (expected ? expected : UNKNOWN_SIZE_LIMIT))
            mismatch(job, "it is too large", &job->error);
    }
    return !job->error.kind || err_store(e, job->error);
}

static bool transfer(struct job *job, struct err *e)
{
    const struct download *download = job->download;
    struct http_request request = {.url = download->location};
    if (!(http_is_url(request.url) ? http_open(&request, &job->raw, e)
                                   : fs_open(download->location, &job->raw, e))) {
        e->kind = ERR_DOWNLOAD;
        return false;
    }
    job->hash = sha256_begin();
    copy_begin(job);
    bool sunk = job->batch->sink(job->batch->context, download->package, &job->hashed, e);
    /* Read on after a broken archive too: a wrong digest is the more useful thing to report. */
    bool whole = (sunk || e->kind != ERR_DISK) && stream_drain(&job->hashed, NULL, SIZE_MAX, e);
    job->raw->close(job->raw);
    const char *digest = sha256_end(job->hash);
    copy_end(job, whole && str_equal(digest, download->package->sha256));
    if (whole && !str_equal(digest, download->package->sha256))
        return mismatch(job, str_format("it is %s", digest), e);
    return sunk && whole;
}

static void run_job(void *item)
{
    struct job *job = item;
    struct err e = {0};
    if (!job->batch->failed && !transfer(job, &e) && !atomic_exchange(&job->batch->failed, true))
        job->batch->error = e;
}

static int largest_first(const void *a, const void *b)
{
    uint64_t x = (*(struct job *const *)a)->download->package->size;
    uint64_t y = (*(struct job *const *)b)->download->package->size;
    return (x < y) - (x > y);
}

bool download_is_saved(const char *folder, const struct package *package)
{
    const char *digest = NULL;
    return sha256_of_file(path_join(folder, package->file), &digest, &(struct err){0}) &&
           str_equal(digest, package->sha256);
}

uint64_t download_size(const struct list *downloads)
{
    uint64_t total = 0;
    LIST_EACH (const struct download, download, downloads) {
        if (!download->package->size)
            return 0;
        total += download->package->size;
    }
    return total;
}

bool download_all(const struct list *downloads, download_sink *sink, void *context,
                  struct events *events, struct err *e)
{
    struct batch batch = {sink, context, events, .total = download_size(downloads)};
    struct list jobs = {0};
    LIST_EACH (const struct download, download, downloads) {
        struct job *job = MEM_NEW(struct job);
        *job = (struct job){{.read = hashed_read}, &batch, .download = download};
        list_add(&jobs, job);
    }
    list_sort(&jobs, largest_first);
    sys_parallel(&jobs, THREADS, run_job);
    events->progress(events, batch.done, batch.total, true);
    return !batch.failed || err_store(e, batch.error);
}
