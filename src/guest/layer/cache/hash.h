/* BLAKE2b-256 (RFC 7693), for keys and checksums. The layer can link no library that has one. */
#ifndef GUEST_LAYER_CACHE_HASH_H
#define GUEST_LAYER_CACHE_HASH_H

#include <stddef.h>
#include <stdint.h>

struct digest {
    unsigned char bytes[32];
};

/* A hash in progress. It may be copied, and the copy continues from the same point. */
struct hash {
    uint64_t state[8], size;
    unsigned char block[128];
    size_t filled;
};

struct hash hash_begin(void);
void hash_bytes(struct hash *hash, const void *bytes, size_t size);
struct digest hash_end(struct hash hash);

/* These add a field with its bounds, so that "ab", "c" and "a", "bc" hash differently. A NULL text
 * differs from "". */
void hash_number(struct hash *hash, uint64_t number);
void hash_field(struct hash *hash, const void *bytes, size_t size);
void hash_text(struct hash *hash, const char *text);

struct digest_name {
    char text[2 * sizeof(struct digest) + 1];
};
struct digest_name hash_name(const struct digest *digest);

#endif
