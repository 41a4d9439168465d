/* Bare text is text with quoting, escapes and spaces taken out. That lets us compare a kernel's
 * source with a file that may hold it as a string, or as a template, in another language. */
#ifndef REPORT_BARE_TEXT_H
#define REPORT_BARE_TEXT_H

#include "base/str.h"

/* Spaces and backslashes are removed. Quotes, and line ends in strings, become these marks. */
#define BARE_QUOTE "\1"
#define BARE_WALL "\2"    /* where a triple-quoted or raw string starts or ends */
#define BARE_JOINT "\3"   /* a line break that the kernel's source may not have */
#define BARE_ESCAPED "\4" /* a line break that is written as \n */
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

/* Converts a line of a kernel's source to bare text, for bare_match. */
const char *bare_source(const char *line);

/* Matches the line `source` at `at`. Returns how many of its characters match literally, or 0 if it
 * does not match. A template's placeholders may stand for the rest, up to half of the line. */
size_t bare_match(const char *at, const char *source);

/* The length of a placeholder such as ${name} or %s, or 0. */
size_t bare_placeholder(const char *at);

#endif
