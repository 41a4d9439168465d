#include "fetch/pieces.h"

#include "os/thread.h"

#include <stdlib.h>
#include <string.h>

/* A piece takes several round trips' time to come, and all that wait fit in little memory. */
enum { PIECE = 3 << 20, BUDGET = (MOST_CONNECTIONS + 1) * PIECE };

/* What changes is under the lock. */
struct piece {
    struct piece *next;
    struct stretch *stretch;
    uint64_t offset;
    size_t size, filled, taken;
    char *data;
    bool ended;
};

struct stretch {
    struct pieces *all;
    const char *url;
    uint64_t next, end, file_size; /* `next` is the first byte that no piece has */
    struct piece *first, **last;   /* those that have not been read */
    size_t held;                   /* their bytes */
    bool has_reader;
    atomic_bool dropped;
};
LIST_TYPE(stretch_list, struct stretch);

struct pieces {
    struct network *network;
    struct stretch_list stretches;
    size_t held;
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
    *stretch =
        (struct stretch){pieces, url, offset, offset + size, file_size, .last = &stretch->first};
    list_add(&pieces->stretches, stretch);
    return stretch;
}

static void release(struct piece *piece)
{
    piece->stretch->held -= piece->size;
    piece->stretch->all->held -= piece->size;
    free(piece->data);
    piece->data = NULL;
    thread_wake();
}

/* Of those that are being read, the one with the least in hand; else the next to be read. */
static struct stretch *neediest(const struct pieces *pieces)
{
    struct stretch *best = NULL;
    LIST_EACH (struct stretch, stretch, &pieces->stretches)
        if (stretch->next < stretch->end && !stretch->dropped &&
            (!best || (stretch->has_reader && (!best->has_reader || stretch->held < best->held))))
            best = stretch;
    return best;
}

/* NULL once all have been claimed. A reader that has nothing gets a piece whatever the budget. */
static struct piece *claim(struct pieces *pieces)
{
    struct piece *piece = MEM_NEW(struct piece);
    struct stretch *stretch = NULL;
    for (thread_enter(); (stretch = neediest(pieces)); thread_wait()) {
        uint64_t left = stretch->end - stretch->next, count = (left + PIECE - 1) / PIECE;
        *piece = (struct piece){NULL, stretch, stretch->next, .size = (size_t)(left / count)};
        if (pieces->held + piece->size > BUDGET && (stretch->held || !stretch->has_reader))
            continue;
        piece->data = mem_resize(NULL, piece->size);
        stretch->next += piece->size;
        stretch->held += piece->size;
        pieces->held += piece->size;
        *stretch->last = piece;
        stretch->last = &piece->next;
        break;
    }
    thread_leave();
    return stretch ? piece : NULL;
}

static void fill(struct piece *piece)
{
    struct stretch *stretch = piece->stretch;
    struct http_request request = {stretch->all->network,     stretch->url,
                                   .stop = &stretch->dropped, .once = true,
                                   .offset = piece->offset,   .length = piece->size};
    struct stream *reply = NULL;
    struct err e = {0};
    const void *data = NULL;
    size_t size = 0;
    if (!http_open(&request, &reply, &e) || !reply)
        return;
    while (request.status == 206 && request.whole_size == stretch->file_size && !stretch->dropped &&
           reply->read(reply, &data, &size, &e) && size) {
        memcpy(piece->data + piece->filled, data, size);
        thread_enter();
        piece->filled += size;
        thread_wake();
        thread_leave();
    }
    reply->close(reply);
}

static void fetch_pieces(void *pieces)
{
    for (struct piece *piece; (piece = claim(pieces));) {
        fill(piece);
        thread_enter();
        piece->ended = true;
        if (piece->filled < piece->size)
            piece->stretch->next = piece->stretch->end;
        if (piece->stretch->dropped)
            release(piece);
        thread_wake();
        thread_leave();
    }
}

void pieces_start(struct pieces *pieces)
{
    for (; pieces->stretches.count && pieces->thread_count < MOST_CONNECTIONS;
         pieces->thread_count++) {
        struct thread *thread = &pieces->threads[pieces->thread_count];
        *thread = (struct thread){fetch_pieces, .argument = pieces};
        if (!thread_start(thread))
            break;
    }
    LIST_EACH (struct stretch, stretch, &pieces->stretches)
        if (!pieces->thread_count)
            stretch_drop(stretch);
}

void stretch_drop(struct stretch *stretch)
{
    thread_enter();
    stretch->dropped = true;
    for (struct piece *piece = stretch->first; piece; piece = piece->next)
        if (piece->ended)
            release(piece);
    stretch->first = NULL;
    thread_wake();
    thread_leave();
}

void pieces_end(struct pieces *pieces)
{
    LIST_EACH (struct stretch, stretch, &pieces->stretches)
        stretch_drop(stretch);
    while (pieces->thread_count)
        thread_join(&pieces->threads[--pieces->thread_count]);
}

void stretch_read(struct stretch *stretch, const void **data, size_t *size)
{
    thread_enter();
    if (!stretch->has_reader)
        thread_wake();
    stretch->has_reader = true;
    for (*size = 0; !*size && !stretch->dropped;) {
        struct piece *piece = stretch->first;
        if (piece && piece->taken < piece->filled) {
            *data = piece->data + piece->taken;
            *size = piece->filled - piece->taken;
            piece->taken = piece->filled;
        } else if (piece && piece->ended && piece->taken == piece->size) {
            if (!(stretch->first = piece->next))
                stretch->last = &stretch->first;
            release(piece);
        } else if (piece ? piece->ended : stretch->next == stretch->end) {
            break;
        } else {
            thread_wait();
        }
    }
    thread_leave();
}
