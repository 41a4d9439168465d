#include "os/sha256.h"

/* OpenSSL's deprecated SHA256_* functions skip the start-up of its providers, which takes longer
 * than most of our hashes. */
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/sha.h>
#include <stdlib.h>

struct sha256 {
    SHA256_CTX context;
};

struct sha256 *sha256_begin(void)
{
    struct sha256 *hash = mem_resize(NULL, sizeof *hash);
    SHA256_Init(&hash->context);
    return hash;
}

void sha256_add(struct sha256 *hash, const void *data, size_t size)
{
    SHA256_Update(&hash->context, data, size);
}

void sha256_finish(struct sha256 *hash, unsigned char digest[SHA256_SIZE])
{
    SHA256_Final(digest, &hash->context);
    free(hash);
}
