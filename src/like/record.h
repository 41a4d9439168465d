/* Reading a record (like/record_format.h), and the rules by which it makes a job red. */
#ifndef LIKE_RECORD_H
#define LIKE_RECORD_H

#include "base/err.h"
#include "base/events.h"
#include "base/json.h"
#include "like/record_format.h"

#include <stdbool.h>

/* The name of an install's record. It is in the CI job's folder, or else in a root. */
#define RECORD_FOLDER "ocl-setup-record"

struct rules {
    bool strict;             /* warnings and refusals fail too */
    uint64_t expect_kernels; /* the job fails with fewer launches than this */
    struct strings suppress; /* KIND:KERNEL */
    const char *job;         /* the CI job that they are for, or NULL */
    bool sanitize;           /* kernels are guarded, and some launches are replayed */
};

/* Fails unless the text is KIND:KERNEL. */
bool rules_check_suppression(const char *text, struct err *e);
/* Rules that ask for everything that either set does. */
struct rules rules_join(struct rules rules, const struct rules *more);
/* The command-line options that give these rules. */
struct strings rules_as_options(const struct rules *rules);

/* Sets the fields of the rules that are in force, in a record's or a report's JSON object. */
void rules_put(cJSON *json, const struct rules *rules);
struct rules rules_of(const cJSON *json);

const char *rules_path(const char *record);
const char *rules_text(const struct rules *rules);
/* False if the folder is not a record. */
bool rules_read(const char *record, struct rules *out);

/* The outcome for a kernel that was never replayed. In enum replay_outcome, lower is better. */
enum { ONLY_GUARDED = REPLAY_IMPOSSIBLE };

/* A kernel or a finding, summed over all processes. */
struct recorded {
    enum entry_type type;
    const char *kind;    /* of a finding */
    const char *subject; /* a call's name, or the names of kernels separated by spaces */
    const char *heading, *message;
    uint64_t count;
    bool accepted;

    /* Only for a fault */
    bool is_vague;
    const char *excerpt;      /* the place, as in record_format.h; or "" */
    struct source_line place; /* in the checkout, once report/locate.h has found it */

    /* Only for a kernel */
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

/* Reads a record and the records nested in it. A missing folder is an empty record. Replays may
 * still be adding to it; see like/replays.h. */
struct record record_read(const char *folder);
/* The record's folder and all folders below it, which include the nested records. */
struct strings record_folders(const char *folder);

bool record_fails_job(const struct recorded *finding, const struct rules *rules);
/* The finding in full, with how often it happened and how to suppress it. */
const char *record_describe(const struct recorded *finding);
/* The kernel's name, with what its replays left out or why it had none, if that is known. */
const char *record_describe_kernel(const struct recorded *kernel);
/* The cache's hits, misses and time saved. NULL if it saw no build. */
const char *record_describe_cache(const struct cache_counts *cache);
/* Fails with ERR_CHECK if the job should be red. */
bool record_judge(const struct record *record, const struct rules *rules, struct err *e);

#endif
