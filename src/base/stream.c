#include "base/stream.h"

#include "base/text.h"

bool stream_drain(struct stream *stream, struct buf *out, size_t limit, struct err *e)
{
    for (size_t total = 0;;) {
        const void *data = NULL;
        size_t size = 0;
        if (!stream->read(stream, &data, &size, e))
            return false;
        if (size > limit - total)
            return err_set(e, ERR_INTEGRITY, "it is larger than the limit of %s", text_size(limit));
        total += size;
        if (out)
            buf_add(out, data, size);
        if (!size)
            return true;
    }
}
