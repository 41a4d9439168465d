/* Downloads ahead from a distant server, where one connection is slow. A stretch is a byte range of
 * a file that one reader wants. Long stretches are cut into pieces, several connections fetch the
 * pieces into temporary files, and each reader gets its bytes in order. A server may count
 * requests, so there are fewer cuts than connections, whatever the size.
 *
 * Nothing here reports an error. If a piece does not arrive as requested, its stretch ends early.
 * The reader then requests the rest in the ordinary way, which reports any problem. */
#ifndef FETCH_HTTP_PIECES_H
#define FETCH_HTTP_PIECES_H

#include "fetch/http/http.h"

struct pieces *pieces_new(struct network *network);

/* Add the stretches in the order in which they will be read. */
struct stretch *pieces_add(struct pieces *pieces, const char *url, uint64_t offset, uint64_t size,
                           uint64_t file_size);
void pieces_start(struct pieces *pieces);
void pieces_end(struct pieces *pieces);

/* Gives the next bytes, which last until the next call. A size of 0 means that no more will come,
 * whether or not the stretch is whole. */
void stretch_read(struct stretch *stretch, const void **data, size_t *size);
/* Call this when the reader will not read the rest. */
void stretch_drop(struct stretch *stretch);

#endif
