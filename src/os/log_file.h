/* A log file, with credentials hidden. Text is written as it comes, so a long log takes no more
 * memory than a short one. */
#ifndef OS_LOG_FILE_H
#define OS_LOG_FILE_H

#include "base/buf.h"
#include "os/fs.h"

struct log_file {
    struct fs_output output;
    struct buf held;    /* the last word, kept back because it may be the start of a URL */
    struct err failure; /* the first failure; nothing is written after it */
    bool is_open;
};

/* Replaces any file that is there. */
void log_file_open(struct log_file *log, const char *path);
void log_file_add(struct log_file *log, const char *data, size_t size);
void log_file_line(struct log_file *log, const char *text);
/* Fails if any write has failed. */
bool log_file_close(struct log_file *log, struct err *e);

/* The last lines of a file, with long ones cut short. */
const char *log_file_tail(const char *path, unsigned lines);

#endif
