#include "os/sha256.h"

#include "os/win/wide.h"

#include <bcrypt.h>
#include <stdlib.h>

struct sha256 {
    BCRYPT_ALG_HANDLE algorithm;
    BCRYPT_HASH_HANDLE state;
};

struct sha256 *sha256_begin(void)
{
    struct sha256 *hash = mem_resize(NULL, sizeof *hash);
    if (BCryptOpenAlgorithmProvider(&hash->algorithm, BCRYPT_SHA256_ALGORITHM, NULL, 0) < 0 ||
        BCryptCreateHash(hash->algorithm, &hash->state, NULL, 0, NULL, 0, 0) < 0)
        abort(); /* every Windows has SHA-256, so memory has run out */
    return hash;
}

void sha256_add(struct sha256 *hash, const void *data, size_t size)
{
    BCryptHashData(hash->state, (PUCHAR)data, (ULONG)size, 0);
}

void sha256_finish(struct sha256 *hash, unsigned char digest[SHA256_SIZE])
{
    BCryptFinishHash(hash->state, digest, SHA256_SIZE, 0);
    BCryptDestroyHash(hash->state);
    BCryptCloseAlgorithmProvider(hash->algorithm, 0);
    free(hash);
}
