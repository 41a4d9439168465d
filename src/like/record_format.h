/* A record is a folder that says what a job's programs did. The layer writes it, and `run` and
 * `summary` read it. A nested `run` has a folder inside its caller's.
 *
 * Each process maps files of its own there, so a count survives even if the process is killed. A
 * file is a sequence of entries, padded with zeros. */
#ifndef LIKE_RECORD_FORMAT_H
#define LIKE_RECORD_FORMAT_H

#include <stdint.h>

#define RECORD_SUFFIX ".record"
enum { RECORD_FILE_SIZE = 1 << 14 };

enum entry_type {
    ENTRY_KERNEL = 1, /* it was built; the count is of its launches */
    ENTRY_WARNING,    /* the GPU allows it, though it exceeds what the GPU reports */
    ENTRY_REFUSAL,    /* the GPU fails the call, which a correct program may try on purpose */
    ENTRY_FAULT,      /* a bug */
    ENTRY_REPLAY,     /* --sanitize chose a launch; the message says what was left out, and why */
    ENTRY_CACHE,      /* what the kernel cache did */
};

/* The kinds of ENTRY_CACHE. Each build, compile or link counts as one of the first three. */
enum cache_outcome {
    CACHE_HIT,
    CACHE_MISS,
    CACHE_BYPASS,       /* the build cannot be cached; the subject says why */
    CACHE_NOT_STORED,   /* a miss whose result could not be stored */
    CACHE_MICROSECONDS, /* the time that the hits saved */
    CACHE_OUTCOMES
};

/* The kinds of ENTRY_REPLAY. A kernel that was launched and has no such entry was only guarded. */
enum replay_outcome {
    REPLAY_WHOLE,     /* every work-group ran */
    REPLAY_EDGES,     /* the groups at the edges ran */
    REPLAY_CUT_SHORT, /* it ran out of time, or had no race check */
    REPLAY_TOO_LARGE,
    REPLAY_IMPOSSIBLE, /* the simulator cannot run it */
};

/* While a replay waits or runs, this subfolder of the record has a file PROCESS-NUMBER.job. The
 * replay process holds an exclusive flock on PROCESS.lock. If that lock is free, its jobs will
 * never be done. */
#define REPLAYS_FOLDER "replays"
#define REPLAY_JOB_SUFFIX ".job"
#define REPLAY_LOCK_SUFFIX ".lock"

/* Three NUL-terminated texts follow each entry:
 *
 * 1. The subject: the kernel or call that the entry is about. If any of several kernels may be at
 *    fault, it has their names, separated by spaces.
 * 2. A heading line and the message.
 * 3. The place of a fault in the source, or nothing. Its first line is a header's path, or empty
 *    for the text that the program gave to OpenCL. The second is the line's number there, and
 *    if it is known, a space and the fault's column in the excerpt, counted from 1. An excerpt
 *    follows, in which the faulty line starts with '>' and each other line with a space.
 *
 * A finding whose count is 0 has not happened. */
struct record_entry {
    uint64_t count;
    uint64_t key;     /* equal for the same kernel or finding, in any process */
    uint32_t size;    /* of the whole entry, a multiple of 8; stored last */
    uint8_t type;     /* enum entry_type */
    uint8_t kind;     /* enum finding_kind, replay_outcome or cache_outcome */
    uint8_t accepted; /* by --suppress */
    /* The fault has no place in the source. A matching fault of the same kernel that has a place
     * replaces it. */
    uint8_t is_vague;
};

/* X(constant, the name that --suppress takes). Add new ones at the end. */
#define FINDING_KINDS(X)                                                                           \
    X(OUT_OF_BOUNDS, "out-of-bounds")                                                              \
    X(DATA_RACE, "data-race")                                                                      \
    X(DIVERGENCE, "divergence")                                                                    \
    X(MISALIGNED, "misaligned")                                                                    \
    X(UNINITIALIZED, "uninitialized")                                                              \
    X(FORBIDDEN_ACCESS, "forbidden-access")                                                        \
    X(OTHER, "other")                                                                              \
    X(WORK_GROUP_SIZE, "work-group-size")                                                          \
    X(LOCAL_MEMORY, "local-memory")                                                                \
    X(CONSTANT_MEMORY, "constant-memory")                                                          \
    X(ARGUMENTS, "arguments")                                                                      \
    X(MEMORY_SIZE, "memory-size")                                                                  \
    X(IMAGE, "image")                                                                              \
    X(ALIGNMENT, "alignment")                                                                      \
    X(FEATURE, "feature")                                                                          \
    X(LANGUAGE, "language")                                                                        \
    X(CRASH, "crash")                                                                              \
    X(RELEASED_OBJECT, "released-object")                                                          \
    X(HOST_POINTER, "host-pointer")

enum finding_kind {
#define CONSTANT(constant, name) KIND_##constant,
    FINDING_KINDS(CONSTANT)
#undef CONSTANT
        KIND_COUNT
};

static const char *const KIND_NAMES[] = {
#define NAME(constant, name) name,
    FINDING_KINDS(NAME)
#undef NAME
};

/* --suppress also takes these names in place of a kind. */
static const char *const TYPE_NAMES[] = {
    [ENTRY_WARNING] = "warning", [ENTRY_REFUSAL] = "refusal", [ENTRY_FAULT] = "fault"};

#endif
