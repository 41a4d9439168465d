#include "fetch/get/download.h"

#include "base/path.h"
#include "fetch/find/client.h"
#include "fetch/http/pieces.h"
#include "fetch/http/transfer.h"
#include "fetch/http/url.h"
#include "os/fs.h"
#include "os/interrupt.h"
#include "os/pump.h"
#include "os/sha256.h"
#include "os/sys.h"
#include "os/thread.h"
#include "os/writer.h"

enum { MOST_THREADS = 4 };
static const uint64_t UNKNOWN_SIZE_LIMIT = 4ULL << 30;

struct batch {
    download_sink *sink;
    void *context;
    struct network *network;
    _Atomic uint64_t done, total; /* the total is 0 if it is not known */
    atomic_bool failed;
    struct err error; /* of the first job that failed */
};

enum verdict { UNTRIED, BY_SPAN, WHOLE };

struct job {
    struct stream hashed;
    struct batch *batch;
    struct download *download;
    const struct span *span; /* NULL for the whole package */
    bool verify_only;        /* other jobs unpack its spans */
    struct job *first_span;  /* the first span of the same remote package, which may be this one */
    /* Set in a first span's job: whether ranges work. Guarded by the thread lock. */
    enum verdict verdict;
    struct stretch *ahead; /* the bytes that are downloaded ahead (http/pieces.h), or NULL */
    const void *early;     /* the first block from `ahead`, until it is read */
    size_t early_size;
    struct stream *raw;
    struct sha256 *hash;
    uint64_t size;
    bool ended;
    _Atomic int fault;     /* as in struct download */
    struct fs_output copy; /* its path is NULL when no copy is being written */
    struct err copy_error;
    struct err error; /* the first failed read, even if the sink ignores or rewords it */
};
LIST_TYPE(job_list, struct job);

static const char *wanted_digest(const struct job *job)
{
    return job->span ? job->span->sha256 : job->download->package->sha256;
}

static uint64_t wanted_size(const struct job *job)
{
    return job->span ? job->span->size : job->download->package->size;
}

static bool mismatch(struct job *job, const char *found, struct err *e)
{
    const struct span *span = job->span;
    const char *part =
        span ? str_format("the SHA-256 of its bytes from %llu on", (unsigned long long)span->offset)
             : "its SHA-256";
    if (url_is_http(job->download->location))
        job->fault = DOWNLOAD_WRONG;
    err_set(e, ERR_INTEGRITY, "%s is not the expected file: %s should be %s, but %s",
            job->download->location, part, wanted_digest(job), found);
    return err_fix(e, "get the file again from a source that you trust, or correct the digest");
}

static void copy_begin(struct job *job)
{
    const char *keep = job->download->keep;
    if (!keep)
        return;
    const char *partial = fs_fresh_sibling(keep);
    if (!fs_make_folders(path_parent(keep), &job->copy_error) ||
        !fs_create(partial, false, &job->copy, &job->copy_error))
        job->copy.path = NULL;
}

/* A copy that cannot be made is no reason to fail the download. */
static void copy_end(struct job *job, bool verified)
{
    const char *partial = job->copy.path, *keep = job->download->keep;
    struct err *e = &job->copy_error;
    if (partial &&
        fs_put_in_place(partial, keep, fs_finish(&job->copy, verified && !e->kind, e), e))
        writer_tidy((struct writer){0}, keep, &(struct err){0});
    if (e->kind && !job->batch->failed)
        say_warning(job->batch->network->events, "cannot fill the cache: %s", e->message);
}

static struct http_request request_of(const struct job *job)
{
    const struct span *span = job->span;
    return (struct http_request){job->batch->network,
                                 job->download->location,
                                 .fresh = job->download->fresh,
                                 .stop = &job->batch->failed,
                                 .offset = span ? span->offset : 0,
                                 .length = span ? span->size : 0};
}

static void close_source(struct job *job)
{
    if (job->ahead)
        stretch_drop(job->ahead);
    if (job->raw)
        job->raw->close(job->raw);
    job->ahead = NULL;
    job->raw = NULL;
}

static bool is_open(const struct job *job)
{
    return job->raw || job->early;
}

static bool has_arrived(const struct job *job, struct err *e)
{
    thread_enter();
    while (job->download->arrival == ARRIVAL_AWAITED)
        thread_wait();
    bool has = job->download->arrival == ARRIVAL_DONE;
    thread_leave();
    return has || err_set(e, ERR_DOWNLOAD, "%s did not deliver %s", job->download->client->name,
                          job->download->package->file);
}

static bool open_source(struct job *job, struct http_request *request, struct err *e)
{
    *request = request_of(job);
    if (job->ahead)
        stretch_read(job->ahead, &job->early, &job->early_size);
    if (job->early) {
        request->status = 206;
        request->whole_size = job->download->package->size;
        return true;
    }
    close_source(job);
    if (url_is_http(request->url))
        return http_open(request, &job->raw, e);
    if (has_arrived(job, e) && fs_open_at(request->url, request->offset, &job->raw, e))
        return true;
    e->kind = ERR_DOWNLOAD;
    return false;
}

static bool read_source(struct job *job, const void **data, size_t *size, struct err *e)
{
    *data = job->early;
    *size = job->early_size;
    job->early_size = 0;
    if (job->ahead && !*size)
        stretch_read(job->ahead, data, size);
    if (job->ahead && !*size && job->size < wanted_size(job)) {
        struct http_request request = request_of(job);
        close_source(job);
        if (!http_resume(&request, job->size, &job->raw, e))
            return false;
    }
    return job->ahead || job->raw->read(job->raw, data, size, e);
}

static bool hashed_read(struct stream *self, const void **data, size_t *size, struct err *e)
{
    struct job *job = (struct job *)self;
    struct batch *batch = job->batch;
    uint64_t expected = wanted_size(job);
    *size = 0;
    if (batch->failed)
        err_set(&job->error, ERR_DOWNLOAD, "stopped");
    if (!job->error.kind && !job->ended && interrupt_absent(&job->error) &&
        read_source(job, data, size, &job->error)) {
        /* A local file has more bytes after the span, so stop at its end. */
        if (job->span && *size > expected - job->size)
            *size = (size_t)(expected - job->size);
        job->ended = !*size;
        job->size += *size;
        sha256_add(job->hash, *data, *size);
        if (job->copy.path && !job->copy_error.kind)
            fs_put(&job->copy, *data, *size, &job->copy_error);
        size_t counted = job->verify_only ? 0 : *size;
        uint64_t done = atomic_fetch_add(&batch->done, counted) + counted;
        struct events *events = batch->network->events;
        events->progress(events, done, batch->total, false);
        if (job->size > (expected ? expected : UNKNOWN_SIZE_LIMIT))
            mismatch(job, "it is too large", &job->error);
    }
    return !job->error.kind || err_store(e, job->error);
}

static void fail_batch(struct job *job, const struct err *e)
{
    if (atomic_exchange(&job->batch->failed, true))
        return;
    job->batch->error = *e;
    job->download->fault = job->fault || e->kind != ERR_DOWNLOAD ? job->fault : DOWNLOAD_LOST;
}

static bool receive(struct job *job, struct err *e)
{
    struct http_request request = {0};
    if (!is_open(job) && !open_source(job, &request, e))
        return false;
    if (!is_open(job) || (job->span && request.status == 200)) {
        job->fault = DOWNLOAD_WRONG;
        return err_set(e, ERR_DOWNLOAD, "%s served one range of that file, but refused another",
                       request.url);
    }
    job->hash = sha256_begin();
    copy_begin(job);
    struct stream *bytes = pump_stream(&job->hashed, wanted_size(job));
    bool sunk = job->verify_only ||
                job->batch->sink(job->batch->context, job->download->package, job->span, bytes, e);
    /* Read on after a broken archive too: a wrong digest is the more useful thing to report. */
    bool whole = (sunk || e->kind != ERR_DISK) && stream_drain(bytes, NULL, SIZE_MAX, e);
    if (!whole)
        fail_batch(job, e); /* this also ends any wait for the network */
    bytes->close(bytes);
    const char *digest = sha256_end(job->hash);
    copy_end(job, whole && str_equal(digest, wanted_digest(job)));
    if (whole && !str_equal(digest, wanted_digest(job)))
        return mismatch(job, str_format("it is %s", digest), e);
    return sunk && whole;
}

static uint64_t size_of_spans(const struct package *package)
{
    uint64_t size = 0;
    LIST_EACH (const struct span, span, &package->spans)
        size += span->size;
    return size;
}

/* If the reply is anything but the requested span, this job downloads the whole package instead. A
 * server that ignores ranges is sending it already. */
static void try_span(struct job *job)
{
    const struct package *package = job->download->package;
    struct http_request request = {0};
    struct err e = {0};
    if (!job->batch->failed && !open_source(job, &request, &e))
        fail_batch(job, &e);
    if (!is_open(job) || request.status != 206 || request.whole_size != package->size) {
        if (request.status != 200)
            close_source(job);
        job->span = NULL;
        if (job->batch->total)
            job->batch->total += package->size - size_of_spans(package);
    }
    thread_enter();
    job->verdict = job->span ? BY_SPAN : WHOLE;
    thread_wake();
    thread_leave();
}

static enum verdict await_verdict(const struct job *first_span)
{
    thread_enter();
    while (first_span->verdict == UNTRIED)
        thread_wait();
    enum verdict verdict = first_span->verdict;
    thread_leave();
    return verdict;
}

/* A job sends its request only when it is ready to read the reply. An unread reply would block a
 * server that handles one request at a time. */
static void run_job(void *item)
{
    struct job *job = item;
    struct err e = {0};
    if (job->first_span == job)
        try_span(job);
    bool is_needless =
        job->first_span && job->first_span != job && await_verdict(job->first_span) == WHOLE;
    if (!is_needless && !job->batch->failed && !receive(job, &e))
        fail_batch(job, &e);
    close_source(job);
}

static int largest_first(const void *a, const void *b)
{
    const struct job *x = *(struct job *const *)a, *y = *(struct job *const *)b;
    return (wanted_size(x) < wanted_size(y)) - (wanted_size(x) > wanted_size(y));
}

static struct job *add_job(struct job_list *jobs, struct batch *batch, struct download *download,
                           const struct span *span)
{
    struct job *job = MEM_NEW(struct job);
    *job = (struct job){{.read = hashed_read}, batch, download, .span = span};
    list_add(jobs, job);
    return job;
}

/* Jobs start in order, so a first span is under way before any job waits for it. */
static struct job *first_span_of(const struct job_list *jobs, const struct download *download)
{
    LIST_EACH (struct job, job, jobs)
        if (job->download == download)
            return job;
    return NULL;
}

static struct job_list plan_jobs(struct batch *batch, const struct download_list *downloads,
                                 bool by_span)
{
    struct job_list jobs = {0};
    LIST_EACH (struct download, download, downloads) {
        const struct span_list *spans = &download->package->spans;
        download->fault = DOWNLOAD_FINE;
        if (!by_span || download->keep || download->fresh || !spans->count) {
            add_job(&jobs, batch, download, NULL);
            continue;
        }
        LIST_EACH (const struct span, span, spans)
            add_job(&jobs, batch, download, span);
        /* A local file is checked against the digest of the whole package, not by spans. */
        if (!url_is_http(download->location))
            add_job(&jobs, batch, download, NULL)->verify_only = true;
    }
    list_sort(&jobs, largest_first);
    LIST_EACH (struct job, job, &jobs)
        if (job->span && url_is_http(job->download->location))
            job->first_span = first_span_of(&jobs, job->download);
    return jobs;
}

bool download_is_saved(const char *folder, const struct package *package)
{
    const char *digest = NULL;
    return sha256_of_file(path_join(folder, package->file), &digest, &(struct err){0}) &&
           str_equal(digest, package->sha256);
}

uint64_t download_size(const struct download_list *downloads)
{
    uint64_t total = 0;
    LIST_EACH (const struct download, download, downloads) {
        if (!download->package->size)
            return 0;
        total += download->package->size;
    }
    return total;
}

bool download_all(const struct download_list *downloads, bool by_span, download_sink *sink,
                  void *context, struct network *network, struct err *e)
{
    struct batch batch = {sink, context, .network = network};
    struct job_list jobs = plan_jobs(&batch, downloads, by_span);
    LIST_EACH (const struct job, job, &jobs)
        if (!job->verify_only && download_size(downloads))
            batch.total += wanted_size(job);
    struct pieces *pieces = pieces_new(network);
    LIST_EACH (struct job, job, &jobs)
        if (pace_is_worth_splitting(network, batch.total) && url_is_http(job->download->location) &&
            wanted_size(job) && !job->download->fresh)
            job->ahead = pieces_add(pieces, job->download->location, request_of(job).offset,
                                    wanted_size(job), job->download->package->size);
    pieces_start(pieces);
    /* More jobs than cores would slow the largest job, and that one decides the total time. */
    unsigned cores = sys_cores();
    thread_each(&jobs, cores < 2 ? 2 : cores < MOST_THREADS ? cores : MOST_THREADS, run_job);
    pieces_end(pieces);
    transfer_hang_up();
    network->events->progress(network->events, batch.done, batch.total, true);
    return !batch.failed || err_store(e, batch.error);
}
