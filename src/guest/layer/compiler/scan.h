/* A scan collects the words of a program's source, headers and options. It does not preprocess, so
 * it can only tell which trial compiles are worth making (trials.h). */
#ifndef GUEST_LAYER_COMPILER_SCAN_H
#define GUEST_LAYER_COMPILER_SCAN_H

#include "guest/layer/table.h"
#include "guest/layer/text.h"

#include <stdbool.h>

/* A zeroed scan is empty. */
struct scan {
    struct table words;
    struct text *paths; /* if set, receives each header's path, followed by a NUL */
    uintptr_t digest;   /* of all the text that was scanned */
    unsigned files;
    bool is_partial;       /* the scan may have missed a header */
    bool has_bare_pointer; /* a pointer type with no address space */
    bool has_global_variable;
    bool has_sub_groups;
};

enum {
    WORD_USED = 1,
    WORD_TESTED = 2,    /* as by #ifdef */
    WORD_GIVEN = 4,     /* by -D */
    WORD_PASTED = 8,    /* before ## */
    WORD_DECLARED = 16, /* as a type, or as a function other than a kernel */
};

/* Scans a source and the headers that it includes. `options` has the -I folders to search. */
void scan_source(struct scan *scan, const char *source, const char *options);
void scan_options(struct scan *scan, const char *options);
void scan_release(struct scan *scan);

/* Returns the WORD_ flags that say how the word occurs, or 0. */
unsigned scan_word(const struct scan *scan, const char *word);
/* Whether the source may use the word, even if only by pasting it together with ##. */
bool scan_may_use(const struct scan *scan, const char *word);

#endif
