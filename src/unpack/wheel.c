/* A pinned wheel. The catalogue says where each member's bytes are, so no zip structure is read,
 * and what lies between them is skipped undecoded. */
#include "unpack/unpack.h"

#include "base/path.h"
#include "os/fs.h"
#include "os/sys.h"
#include "unpack/inflate.h"

#include <stdlib.h>
#include <string.h>

enum { BLOCK = 512 << 10 };

struct reader {
    struct stream *stream;
    struct window held;
    uint64_t position; /* in the wheel, of the first byte held */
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

struct output {
    const char *path;
    struct fs_writer file; /* made with the first block, which tells whether it is a program */
    uint64_t room;
};

static bool put(struct output *output, const unsigned char *data, size_t size, struct err *e)
{
    if (size > output->room)
        return damaged(e);
    output->room -= size;
    if (!output->file.path &&
        !fs_create(output->path, size >= 4 && memcmp(data, "\177ELF", 4) == 0, &output->file, e)) {
        output->file.path = NULL;
        return false;
    }
    return fs_put(&output->file, data, size, e);
}

static bool decode(struct reader *reader, uint64_t end, struct output *output, struct err *e)
{
    struct inflater *inflater = inflate_begin();
    unsigned char *block = mem_resize(NULL, BLOCK);
    struct window in = {0}, out = {block, BLOCK};
    bool ok = true;
    for (bool finished = false; ok && !finished;) {
        if (!in.size && reader->position < end)
            ok = take(reader, end, &in, e);
        size_t before = in.size + out.size;
        ok = ok && ((inflate_some(inflater, &in, &out, &finished) &&
                     (finished || in.size + out.size < before)) ||
                    damaged(e));
        if (ok && (finished || !out.size)) {
            ok = put(output, block, BLOCK - out.size, e);
            out = (struct window){block, BLOCK};
        }
    }
    free(block);
    inflate_end(inflater);
    return ok;
}

static bool extract(const char *folder, const struct member *member, struct reader *reader,
                    struct err *e)
{
    struct output output = {path_join(folder, member->to), .room = member->size};
    uint64_t end = member->offset + member->packed;
    struct window piece;
    bool ok = (member->offset >= reader->position || damaged(e)) &&
              fs_make_folders(path_parent(output.path), e);
    while (ok && reader->position < member->offset)
        ok = take(reader, member->offset, &piece, e);
    if (member->stored) {
        while (ok && reader->position < end)
            ok = take(reader, end, &piece, e) && put(&output, piece.data, piece.size, e);
        ok = ok && put(&output, (const unsigned char *)"", 0, e);
    } else {
        ok = ok && decode(reader, end, &output, e);
    }
    ok = ok && (!output.room || damaged(e));
    return output.file.path ? fs_finish(&output.file, ok, e) : ok;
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
    struct list members = {0}, files = {0};
    LIST_EACH (const struct member, member, &package->members)
        if (!span || span_holds(span, member))
            list_add(&members, member);
    list_sort(&members, by_offset);
    LIST_EACH (const struct member, member, &members) {
        struct tree_file *file = MEM_NEW(struct tree_file);
        *file = (struct tree_file){member->to, member->sha256, .size = member->size};
        if (!extract(unpacker->folder, member, &reader, e))
            return err_wrap(e, "cannot unpack %s", package->file);
        list_add(&files, file);
    }
    sys_enter();
    list_extend(&unpacker->files, &files);
    sys_leave();
    return true;
}
