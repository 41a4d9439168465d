/* Fetches ahead from a distant server, where one connection is slow. Long stretches of files are
 * cut into pieces, several connections fetch those by ranges into temporary files, and each
 * stretch's reader gets them in order. A server may count requests, so there are fewer cuts than
 * connections, whatever the size.
 *
 * It only ever helps. A piece that does not come as it was asked for ends its stretch early, and
 * the reader then asks for the rest in the ordinary way, which says what is wrong. */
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
/* Its reader will not read the rest. */
void stretch_drop(struct stretch *stretch);

#endif
