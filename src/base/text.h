/* Making text safe to show, and safe to hand to a shell. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/buf.h"
#include "base/str.h"

/* Hides the user, password, conda token and query of every URL in `text`. */
char *text_redact(const char *text);
void text_add_redacted(struct buf *out, const char *data, size_t size);

/* Replaces bytes that are not UTF-8. */
char *text_valid_utf8(const char *text);

/* Whether the data starts with a UTF-16 byte order mark, as files from PowerShell do. */
bool text_is_utf16(const char *data, size_t size);

/* Converts a file's bytes to UTF-8 with no byte order mark. They are read as UTF-16 only if they
 * start with its mark. */
char *text_decode(const char *data, size_t size);

/* The text as one line that neither a terminal nor a CI log parser will take for a command. */
char *text_inert(const char *text);

/* The same for each line that is not empty. */
char *text_inert_lines(const char *text);

/* The last `count` lines that are not blank. */
char *text_last_lines(const char *text, unsigned count);

/* One word for a POSIX shell; quoted only if it must be. */
char *text_shell_word(const char *text);
char *text_pwsh_word(const char *text);

/* A command as the user would type it in one of those shells. */
char *text_command(const struct strings *words, bool pwsh);

/* "142 MB" */
char *text_size(uint64_t bytes);

#endif
