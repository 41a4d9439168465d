#include "fetch/find/zstd_stream.h"

#include <archive.h>

struct zstd_stream {
    struct stream stream;
    struct stream *packed;
    struct archive *archive;
    struct err failure; /* of `packed` */
    bool started;
};

static la_ssize_t pull(struct archive *archive, void *context, const void **data)
{
    struct zstd_stream *self = context;
    size_t size = 0;
    (void)archive;
    return self->packed->read(self->packed, data, &size, &self->failure) ? (la_ssize_t)size : -1;
}

static bool read_block(struct stream *stream, const void **data, size_t *size, struct err *e)
{
    struct zstd_stream *self = (struct zstd_stream *)stream;
    int status = ARCHIVE_OK;
    if (!self->started && !(status = archive_read_open(self->archive, self, NULL, pull, NULL)))
        status = archive_read_next_header(self->archive, &(struct archive_entry *){NULL});
    self->started = true;
    *size = 0;
    if (status == ARCHIVE_OK)
        status = archive_read_data_block(self->archive, data, size, &(la_int64_t){0});
    if (self->failure.kind)
        return err_store(e, self->failure);
    return status >= ARCHIVE_OK || err_set(e, ERR_INTEGRITY, "it is damaged or cut short");
}

static void close_both(struct stream *stream)
{
    struct zstd_stream *self = (struct zstd_stream *)stream;
    archive_read_free(self->archive);
    self->packed->close(self->packed);
}

struct stream *zstd_stream_open(struct stream *packed)
{
    struct zstd_stream *self = MEM_NEW(struct zstd_stream);
    *self = (struct zstd_stream){{read_block, close_both}, packed, .archive = archive_read_new()};
    archive_read_support_filter_zstd(self->archive);
    archive_read_support_format_raw(self->archive);
    return &self->stream;
}
