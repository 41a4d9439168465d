/* An excerpt is a faulty line with its neighbours. This finds where in a file it fits best. */
#ifndef REPORT_EXCERPT_H
#define REPORT_EXCERPT_H

#include "report/bare_text.h"

struct excerpt {
    const char *kernel, *header; /* `header` may be "" */
    unsigned long number;        /* of the line, in the source */
    const char *line;
    struct strings sides[2]; /* the lines above it and below it, the nearest first */
    /* The code on each side of the fault's column, as bare text. NULL unless the source has lost
     * its line breaks; see report/reflowed.h. */
    const char *before, *after;
};

/* Parses a fault's place (like/record_format.h). False if it has no line to look for. */
bool excerpt_parse(const char *text, const char *kernel, struct excerpt *out);

/* A line that may be the faulty one. */
struct fit {
    const char *file; /* NULL if there is none */
    unsigned long line;
    long agreement, conflict; /* the total weights of matching and of differing neighbours */
    long hints;               /* breaks ties between lines whose neighbours fit equally well */
    bool is_convincing;
    bool has_rival; /* another line fits as well */
};

void fit_keep_better(struct fit *best, struct fit fit);

/* Whether `at`, in the file's text, is in a kernel of another name. */
bool excerpt_is_in_another_kernel(const struct excerpt *excerpt, const struct bare_file *file,
                                  const char *at);

/* The line of this file that fits best. */
struct fit excerpt_search(const struct excerpt *excerpt, const struct bare_file *file,
                          const char *path);

#endif
