#include "os/log_file.h"

#include "base/text.h"

#include <string.h>

enum { LONGEST_WORD = 8192, TAIL_BYTES = 64000, LONGEST_LINE = 500 };

void log_file_open(struct log_file *log, const char *path)
{
    *log = (struct log_file){0};
    log->is_open =
        fs_remove_tree(path, &log->failure) && fs_create(path, false, &log->output, &log->failure);
}

static void write_held(struct log_file *log, size_t size)
{
    struct buf clean = {0};
    if (!size)
        return;
    text_add_redacted(&clean, log->held.data, size);
    if (log->is_open && !log->failure.kind)
        fs_put(&log->output, clean.data, clean.size, &log->failure);
    buf_release(&clean);
    log->held.size -= size;
    memmove(log->held.data, log->held.data + size, log->held.size + 1);
}

void log_file_add(struct log_file *log, const char *data, size_t size)
{
    buf_add(&log->held, data, size);
    size_t word = 0;
    while (word < log->held.size && word < LONGEST_WORD &&
           !strchr(" \t\r\n", log->held.data[log->held.size - 1 - word]))
        word++;
    write_held(log, log->held.size - word);
}

void log_file_line(struct log_file *log, const char *text)
{
    if (log->held.size)
        log_file_add(log, "\n", 1);
    log_file_add(log, text, strlen(text));
    log_file_add(log, "\n", 1);
}

bool log_file_close(struct log_file *log, struct err *e)
{
    write_held(log, log->held.size);
    buf_release(&log->held);
    bool ok = log->is_open && fs_finish(&log->output, !log->failure.kind, &log->failure);
    log->is_open = false;
    return ok || err_store(e, log->failure);
}

const char *log_file_tail(const char *path, unsigned lines)
{
    struct stream *file = NULL;
    struct buf end = {0};
    struct err e = {0};
    uint64_t size = fs_size(path);
    if (!fs_open_at(path, size > TAIL_BYTES ? size - TAIL_BYTES : 0, &file, &e))
        return "";
    const void *data = NULL;
    for (size_t got = 0; end.size < TAIL_BYTES && file->read(file, &data, &got, &e) && got;)
        buf_add(&end, data, got);
    file->close(file);
    for (size_t i = 0; i < end.size; i++)
        if (!end.data[i])
            end.data[i] = '?';
    struct strings last = str_split(text_last_lines(buf_finish(&end), lines), "\n");
    for (size_t i = 0; i < last.count; i++)
        if (strlen(last.items[i]) > LONGEST_LINE)
            last.items[i] = str_format("%.*s...", LONGEST_LINE, last.items[i]);
    return text_valid_utf8(str_join(&last, "\n"));
}
