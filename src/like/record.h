/* Reading a record (like/record_format.h), and the rules by which it makes a job red. */
#ifndef LIKE_RECORD_H
#define LIKE_RECORD_H

#include "base/err.h"
#include "base/events.h"
#include "like/record_format.h"

#include <stdbool.h>

/* An install's record, in the CI job's folder or else in a root. */
#define RECORD_FOLDER "ocl-setup-record"

struct rules {
    bool strict;             /* warnings and refusals fail too */
    uint64_t expect_kernels; /* the fewest launches */
    struct strings suppress; /* KIND:KERNEL */
    const char *job;         /* the CI job that they are for, or NULL */
    bool sanitize;           /* kernels are guarded, and some launches are replayed */
};

/* Fails unless the text is KIND:KERNEL. */
bool rules_check_suppression(const char *text, struct err *e);
/* What either asks for. */
struct rules rules_join(struct rules rules, const struct rules *more);
/* The options that ask for them. */
struct strings rules_as_options(const struct rules *rules);

const char *rules_path(const char *record);
const char *rules_text(const struct rules *rules);
/* False if the folder is no record. */
bool rules_read(const char *record, struct rules *out);

/* A kernel that no replay has seen. It follows enum replay_outcome, in which less is better. */
enum { ONLY_GUARDED = REPLAY_IMPOSSIBLE };

/* A kernel or a finding, summed over all processes. */
struct recorded {
    enum entry_type type;
    const char *kind;    /* of a finding */
    const char *subject; /* a kernel's name, or a call's; or several kernels' between spaces */
    const char *heading, *message;
    uint64_t count;
    bool accepted;

    /* A fault */
    bool is_vague;
    const char *excerpt;      /* its entry's third text, or "" */
    struct source_line place; /* in the checkout, once report/locate.h has found it */

    /* A kernel */
    unsigned replay;        /* its best enum replay_outcome, or ONLY_GUARDED */
    struct strings reasons; /* what its replays left out, and why */
};
LIST_TYPE(recorded_list, struct recorded);

struct cache_counts {
    uint64_t of[CACHE_OUTCOMES];
    struct strings reasons; /* for CACHE_BYPASS */
};

struct record {
    struct recorded_list kernels;
    struct recorded_list findings; /* the gravest first */
    uint64_t launches;
    bool has_replays;
    struct cache_counts cache;
};

/* It includes the records inside. A missing folder is an empty record. Replays may still be adding
 * to it; see like/replays.h. */
struct record record_read(const char *folder);
/* The folder, and those of the records inside. */
struct strings record_folders(const char *folder);

bool record_fails_job(const struct recorded *finding, const struct rules *rules);
/* The finding in full, with how often it came and how to accept it. */
const char *record_describe(const struct recorded *finding);
/* Its name, and why it was not replayed if that is known. */
const char *record_describe_kernel(const struct recorded *kernel);
/* Its hits, its misses and the time saved; NULL if it saw no build. */
const char *record_describe_cache(const struct cache_counts *cache);
/* Fails with ERR_CHECK if the job should be red. */
bool record_judge(const struct record *record, const struct rules *rules, struct err *e);

#endif
