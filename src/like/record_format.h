/* A record is a folder that says what a job's programs did. The layer writes it, and `run` and
 * `summary` read it. A nested `run` has a folder inside its caller's.
 *
 * Each process maps files of its own there, so a count is on the disk even if the process is
 * killed. A file is a row of entries, and then zeros. */
#ifndef LIKE_RECORD_FORMAT_H
#define LIKE_RECORD_FORMAT_H

#include <stdint.h>

#define RECORD_SUFFIX ".record"
enum { RECORD_FILE_SIZE = 1 << 14 };

enum entry_type {
    ENTRY_KERNEL = 1, /* it was built; the count is of its launches */
    ENTRY_WARNING,    /* the GPU allows it, though its own report does not */
    ENTRY_REFUSAL,    /* the GPU fails the call, which a correct program may try on purpose */
    ENTRY_FAULT,      /* a bug */
};

/* Two texts follow it, each with a NUL: the kernel or call that it is about, and then a heading
 * line and the message. */
struct record_entry {
    uint64_t count;
    uint64_t key;     /* equal for the same kernel or finding, in any process */
    uint32_t size;    /* of the whole entry, a multiple of 8; stored last */
    uint8_t type;     /* enum entry_type */
    uint8_t kind;     /* of a finding: enum finding_kind */
    uint8_t accepted; /* by --suppress */
    uint8_t unused;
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
    X(LANGUAGE, "language")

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

/* --suppress takes these in place of a kind too. */
static const char *const TYPE_NAMES[] = {
    [ENTRY_WARNING] = "warning", [ENTRY_REFUSAL] = "refusal", [ENTRY_FAULT] = "fault"};

#endif
