/* Streams archives into one staging folder: wheels, zips, tarballs, .conda and .deb files. */
#ifndef UNPACK_UNPACK_H
#define UNPACK_UNPACK_H

#include "base/stream.h"
#include "catalog/release.h"

struct unpacker {
    const char *folder;
    struct tree_file_list files;
};

/* Writes the members that the package keeps. Several threads may share an unpacker. */
bool unpack_package(struct unpacker *unpacker, const struct package *package, struct stream *bytes,
                    struct err *e);

/* The same for a package that has spans (catalog/release.h). `bytes` are those of `span`, or of the
 * whole package if `span` is NULL. */
bool unpack_pinned_wheel(struct unpacker *unpacker, const struct package *package,
                         const struct span *span, struct stream *bytes, struct err *e);

/* Makes the links. They come last, so that no file is ever written through one. */
bool unpack_finish(struct unpacker *unpacker, struct err *e);

#endif
