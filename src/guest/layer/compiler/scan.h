/* The words of a program's source, its headers and its options. A scan does not preprocess, so it
 * only tells which questions are worth a trial build. */
#ifndef GUEST_LAYER_COMPILER_SCAN_H
#define GUEST_LAYER_COMPILER_SCAN_H

#include "guest/layer/table.h"
#include "guest/layer/text.h"

#include <stdbool.h>

/* Zeroed is empty. */
struct scan {
    struct table words;
    struct text *paths; /* if set, it gets the path of each header, with a NUL */
    uintptr_t digest;   /* of all that it has read */
    unsigned files;
    bool is_partial;       /* there may be a header that it has not read */
    bool has_bare_pointer; /* one that names no address space */
    bool has_global_variable;
    bool has_sub_groups;
};

enum {
    WORD_USED = 1,
    WORD_TESTED = 2,    /* as by #ifdef */
    WORD_GIVEN = 4,     /* by -D */
    WORD_PASTED = 8,    /* before ## */
    WORD_DECLARED = 16, /* as a type, or as a function that is no kernel */
};

/* Adds a source and the headers that it includes, which `options` help to find. */
void scan_source(struct scan *scan, const char *source, const char *options);
void scan_options(struct scan *scan, const char *options);
void scan_release(struct scan *scan);

/* How the word occurs, or 0. */
unsigned scan_word(const struct scan *scan, const char *word);
/* Whether the compiler may meet the word, even one that ## makes. */
bool scan_may_use(const struct scan *scan, const char *word);

#endif
