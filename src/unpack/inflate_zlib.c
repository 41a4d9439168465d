#include "base/mem.h"
#include "unpack/inflate.h"

#include <stdlib.h>
#include <zlib.h>

struct inflater {
    z_stream stream;
};

struct inflater *inflate_begin(void)
{
    struct inflater *inflater = mem_resize(NULL, sizeof *inflater);
    inflater->stream = (z_stream){0};
    inflateInit2(&inflater->stream, -MAX_WBITS); /* a failure shows in the first inflate */
    return inflater;
}

void inflate_end(struct inflater *inflater)
{
    inflateEnd(&inflater->stream);
    free(inflater);
}

bool inflate_some(struct inflater *inflater, struct window *in, struct window *out, bool *finished)
{
    z_stream *stream = &inflater->stream;
    stream->next_in = in->data;
    stream->avail_in = (uInt)in->size;
    stream->next_out = out->data;
    stream->avail_out = (uInt)out->size;
    int status = inflate(stream, Z_NO_FLUSH);
    *in = (struct window){stream->next_in, stream->avail_in};
    *out = (struct window){stream->next_out, stream->avail_out};
    *finished = status == Z_STREAM_END;
    return status == Z_OK || status == Z_STREAM_END || status == Z_BUF_ERROR;
}
