#include "os/sha256.h"

#include "os/fs.h"

#include <string.h>

char *sha256_end(struct sha256 *hash)
{
    unsigned char digest[SHA256_SIZE];
    sha256_finish(hash, digest);
    struct buf hex = {0};
    for (size_t i = 0; i < sizeof digest; i++)
        buf_addf(&hex, "%02x", digest[i]);
    return buf_finish(&hex);
}

char *sha256_of_text(const char *text)
{
    struct sha256 *hash = sha256_begin();
    sha256_add(hash, text, strlen(text));
    return sha256_end(hash);
}

bool sha256_of_file(const char *path, const char **out, struct err *e)
{
    struct stream *file = NULL;
    if (!fs_open(path, &file, e))
        return false;
    struct sha256 *hash = sha256_begin();
    const void *data = NULL;
    size_t size = 0;
    bool ok;
    while ((ok = file->read(file, &data, &size, e)) && size)
        sha256_add(hash, data, size);
    file->close(file);
    *out = sha256_end(hash);
    return ok;
}
