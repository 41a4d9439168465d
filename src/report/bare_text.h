/* Text without what differs between a kernel's source and the file that it came from, which may
 * hold it as a string or a template in another language. */
#ifndef REPORT_BARE_TEXT_H
#define REPORT_BARE_TEXT_H

#include "base/str.h"

/* Spaces and backslashes are gone, and these marks stand for the rest. */
#define BARE_QUOTE "\1"
#define BARE_WALL "\2"    /* where a triple-quoted or raw string starts or ends */
#define BARE_JOINT "\3"   /* a line's end that the source may not have */
#define BARE_ESCAPED "\4" /* a line's end that is written as \n */
#define BARE_ENDS "\n" BARE_JOINT BARE_ESCAPED

/* A line of only these is blank, such as what follows the \n in `"text\n",`. */
#define BARE_PUNCTUATION "+,;)"
#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/* What may be one line of a kernel's source. */
struct bare_line {
    const char *start, *end;
    unsigned long number; /* in the file */
    bool has_quote, has_wall;
};

struct bare_file {
    struct buf text;
    struct bare_line *lines; /* none is blank */
    size_t count;
};

struct bare_file bare_file_make(const char *data, size_t size);
void bare_file_release(struct bare_file *file);

/* A line of a kernel's source, for bare_match. */
const char *bare_source(const char *line);

/* How many characters of that line stand at `at` as they are. The others must be covered by a
 * template's placeholders, and be the lesser part. 0 if the line is not there. */
size_t bare_match(const char *at, const char *source);

/* The length of a placeholder such as ${name} or %s, or 0. */
size_t bare_placeholder(const char *at);

#endif
