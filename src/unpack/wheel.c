/* A pinned wheel. The catalogue says where each member's bytes are, so no zip structure is read,
 * and what lies between them is skipped undecoded. */
#include "unpack/inflate.h"
#include "unpack/output.h"

#include <string.h>

struct reader {
    struct stream *stream;
    struct window held;
    uint64_t position; /* in the wheel, of the first byte held */
};

/* One member that is being extracted. */
struct extraction {
    struct reader *reader;
    uint64_t end, room;
    struct inflater *inflater; /* NULL if it is stored */
    struct window in;
    bool finished;
};

static bool damaged(struct err *e)
{
    return err_set(e, ERR_INTEGRITY, "it is damaged or cut off");
}

/* Gives at least one byte, and none beyond `end`. */
static bool take(struct reader *reader, uint64_t end, struct window *out, struct err *e)
{
    if (!reader->held.size) {
        const void *data = NULL;
        if (!reader->stream->read(reader->stream, &data, &reader->held.size, e))
            return false;
        reader->held.data = (unsigned char *)data;
    }
    uint64_t wanted = end - reader->position;
    *out =
        (struct window){reader->held.data, wanted < reader->held.size ? wanted : reader->held.size};
    if (!out->size)
        return damaged(e);
    reader->held = (struct window){out->data + out->size, reader->held.size - out->size};
    reader->position += out->size;
    return true;
}

static bool decode_some(struct extraction *x, struct window *out)
{
    if (x->inflater)
        return inflate_some(x->inflater, &x->in, out, &x->finished);
    size_t size = x->in.size < out->size ? x->in.size : out->size;
    if (size) {
        memcpy(out->data, x->in.data, size);
        x->in = (struct window){x->in.data + size, x->in.size - size};
        *out = (struct window){out->data + size, out->size - size};
    }
    x->finished = !x->in.size && x->reader->position == x->end;
    return true;
}

static bool decode(void *context, unsigned char *block, size_t room, size_t *size, struct err *e)
{
    struct extraction *x = context;
    struct window out = {.size = room};
    out.data = block;
    while (!x->finished && out.size) {
        if (!x->in.size && x->reader->position < x->end && !take(x->reader, x->end, &x->in, e))
            return false;
        size_t before = x->in.size + out.size;
        if (!decode_some(x, &out) || (!x->finished && x->in.size + out.size == before))
            return damaged(e);
    }
    *size = room - out.size;
    if (*size > x->room || (x->finished && *size < x->room))
        return damaged(e);
    x->room -= *size;
    return true;
}

static bool extract(const struct unpacker *unpacker, const struct member *member,
                    struct reader *reader, struct tree_file *file, struct err *e)
{
    struct window skipped;
    if (member->offset < reader->position)
        return damaged(e);
    while (reader->position < member->offset)
        if (!take(reader, member->offset, &skipped, e))
            return false;
    struct extraction x = {reader, member->offset + member->packed, member->size,
                           .inflater = member->stored ? NULL : inflate_begin()};
    *file = (struct tree_file){member->to, member->sha256, .size = member->size};
    bool ok = output_write(unpacker, file, false, decode, &x, e);
    if (x.inflater)
        inflate_end(x.inflater);
    return ok;
}

static int by_offset(const void *a, const void *b)
{
    uint64_t x = (*(struct member *const *)a)->offset, y = (*(struct member *const *)b)->offset;
    return (x > y) - (x < y);
}

bool unpack_pinned_wheel(struct unpacker *unpacker, const struct package *package,
                         const struct span *span, struct stream *bytes, struct err *e)
{
    struct reader reader = {bytes, .position = span ? span->offset : 0};
    struct member_list members = {0};
    struct tree_file_list files = {0};
    LIST_EACH (const struct member, member, &package->members)
        if (!span || span_holds(span, member))
            list_add(&members, member);
    list_sort(&members, by_offset);
    LIST_EACH (const struct member, member, &members) {
        struct tree_file *file = MEM_NEW(struct tree_file);
        if (!extract(unpacker, member, &reader, file, e))
            return err_wrap(e, "cannot unpack %s", package->file);
        list_add(&files, file);
    }
    output_list(unpacker, &files);
    return true;
}
