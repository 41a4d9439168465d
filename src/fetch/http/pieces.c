#include "fetch/http/pieces.h"

#include "os/fs.h"
#include "os/thread.h"

/* A shorter stretch comes in a few round trips, so cutting it gains nothing. */
enum { WORTH_CUTTING = 3 << 20 };

struct piece {
    struct stretch *stretch;
    const char *path;
    uint64_t offset, size;
    /* Guarded by the thread lock */
    uint64_t filled;
    bool ended;
};
LIST_TYPE(piece_list, struct piece);

struct stretch {
    const char *url;
    uint64_t offset, size, file_size;
    struct piece_list pieces;
    atomic_bool dropped;
    /* Where its reader is: the piece, that piece's file, and how much of it has been read */
    size_t at;
    struct stream *file;
    uint64_t taken;
};
LIST_TYPE(stretch_list, struct stretch);

struct pieces {
    struct network *network;
    const char *scratch;
    struct stretch_list stretches;
    struct piece_list queue;
    size_t claimed; /* guarded by the thread lock */
    struct thread threads[MOST_CONNECTIONS];
    size_t thread_count;
};

struct pieces *pieces_new(struct network *network)
{
    return MEM_COPY(&(struct pieces){.network = network});
}

struct stretch *pieces_add(struct pieces *pieces, const char *url, uint64_t offset, uint64_t size,
                           uint64_t file_size)
{
    struct stretch *stretch = MEM_NEW(struct stretch);
    *stretch = (struct stretch){url, offset, size, .file_size = file_size};
    list_add(&pieces->stretches, stretch);
    return stretch;
}

/* No piece is longer than one connection's share of the whole. */
static void cut(struct pieces *pieces)
{
    uint64_t total = 0;
    LIST_EACH (const struct stretch, stretch, &pieces->stretches)
        total += stretch->size;
    uint64_t share = total / MOST_CONNECTIONS + 1;
    share = share > WORTH_CUTTING ? share : WORTH_CUTTING;
    LIST_EACH (struct stretch, stretch, &pieces->stretches) {
        uint64_t done = 0;
        for (uint64_t left = (stretch->size + share - 1) / share; left; left--) {
            struct piece *piece = MEM_NEW(struct piece);
            *piece =
                (struct piece){stretch, str_format("%s/%zu", pieces->scratch, pieces->queue.count),
                               stretch->offset + done, .size = (stretch->size - done) / left};
            done += piece->size;
            list_add(&stretch->pieces, piece);
            list_add(&pieces->queue, piece);
        }
    }
}

/* NULL once all have been claimed. */
static struct piece *claim(struct pieces *pieces)
{
    thread_enter();
    struct piece *piece =
        pieces->claimed < pieces->queue.count ? pieces->queue.items[pieces->claimed++] : NULL;
    thread_leave();
    return piece;
}

static bool save(struct piece *piece, struct stream *reply)
{
    struct fs_output file;
    struct err e = {0};
    const void *data = NULL;
    size_t size = 0;
    if (!fs_create(piece->path, false, &file, &e))
        return false;
    while (!piece->stretch->dropped && reply->read(reply, &data, &size, &e) && size &&
           fs_put(&file, data, size, &e)) {
        thread_enter();
        piece->filled += size;
        thread_wake();
        thread_leave();
    }
    return fs_finish(&file, e.kind != ERR_DISK, &e);
}

/* False if the server refused it or the disk is full, so that other pieces would fail too. */
static bool fill(struct network *network, struct piece *piece)
{
    struct stretch *stretch = piece->stretch;
    struct http_request request = {network,
                                   stretch->url,
                                   .stop = &stretch->dropped,
                                   .once = true,
                                   .offset = piece->offset,
                                   .length = piece->size};
    struct stream *reply = NULL;
    if (stretch->dropped || !http_open(&request, &reply, &(struct err){0}) || !reply)
        return stretch->dropped;
    bool ok =
        request.status == 206 && request.whole_size == stretch->file_size && save(piece, reply);
    reply->close(reply);
    return ok;
}

/* Call this with the thread lock held. The readers then request these pieces' bytes themselves. */
static void end_unclaimed(struct pieces *pieces)
{
    while (pieces->claimed < pieces->queue.count)
        pieces->queue.items[pieces->claimed++]->ended = true;
}

static void fetch_pieces(void *argument)
{
    struct pieces *pieces = argument;
    for (struct piece *piece; (piece = claim(pieces));) {
        bool ok = fill(pieces->network, piece);
        thread_enter();
        piece->ended = true;
        if (!ok)
            end_unclaimed(pieces);
        thread_wake();
        thread_leave();
    }
}

void pieces_start(struct pieces *pieces)
{
    if (!pieces->stretches.count || !fs_make_scratch(&pieces->scratch, &(struct err){0}))
        return;
    cut(pieces);
    for (; pieces->thread_count < MOST_CONNECTIONS; pieces->thread_count++) {
        struct thread *thread = &pieces->threads[pieces->thread_count];
        *thread = (struct thread){fetch_pieces, .argument = pieces};
        if (!thread_start(thread))
            break;
    }
    if (!pieces->thread_count)
        end_unclaimed(pieces);
}

static void next_piece(struct stretch *stretch)
{
    if (stretch->file)
        stretch->file->close(stretch->file);
    fs_remove_tree(stretch->pieces.items[stretch->at++]->path, &(struct err){0});
    stretch->file = NULL;
    stretch->taken = 0;
}

void stretch_drop(struct stretch *stretch)
{
    stretch->dropped = true;
    while (stretch->at < stretch->pieces.count)
        next_piece(stretch);
}

void pieces_end(struct pieces *pieces)
{
    LIST_EACH (struct stretch, stretch, &pieces->stretches)
        stretch_drop(stretch);
    while (pieces->thread_count)
        thread_join(&pieces->threads[--pieces->thread_count]);
    fs_drop_scratch(pieces->scratch);
}

/* False if the piece has ended with no byte past `taken`. */
static bool await_bytes(const struct piece *piece, uint64_t taken)
{
    thread_enter();
    while (piece->filled <= taken && !piece->ended)
        thread_wait();
    bool has_more = piece->filled > taken;
    thread_leave();
    return has_more;
}

void stretch_read(struct stretch *stretch, const void **data, size_t *size)
{
    struct err e = {0};
    while (stretch->at < stretch->pieces.count) {
        const struct piece *piece = stretch->pieces.items[stretch->at];
        const void *block = NULL;
        if (stretch->taken == piece->size) {
            next_piece(stretch);
        } else if (await_bytes(piece, stretch->taken) &&
                   (stretch->file || fs_open(piece->path, &stretch->file, &e)) &&
                   stretch->file->read(stretch->file, &block, size, &e) && *size) {
            stretch->taken += *size;
            *data = block;
            return;
        } else {
            stretch_drop(stretch);
        }
    }
    *size = 0;
}
