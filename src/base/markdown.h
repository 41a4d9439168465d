/* Escapes untrusted text for Markdown. The text renders literally, with credentials hidden, and
 * cannot act as a command in a CI log. */
#ifndef BASE_MARKDOWN_H
#define BASE_MARKDOWN_H

#include "base/str.h"

/* One line, for a paragraph or a table's cell. */
char *markdown_text(const char *text);

/* A fenced block. */
char *markdown_block(const char *text);

/* A table's row, and its header. */
char *markdown_row(const char *const *cells, size_t count);
char *markdown_header(const char *const *cells, size_t count);

#endif
