#include "guest/layer/cache/hash.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static const uint64_t START[8] = {0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b,
                                  0xa54ff53a5f1d36f1, 0x510e527fade682d1, 0x9b05688c2b3e6c1f,
                                  0x1f83d9abfb41bd6b, 0x5be0cd19137e2179};

/* The order in which each round takes the block's words, a hexadecimal digit for each. */
static const uint64_t ORDERS[10] = {0x0123456789abcdef, 0xea489fd61c02b753, 0xb8c052fdae367194,
                                    0x7931dcbe265a40f8, 0x905724afe1bc683d, 0x2c6a0b834d75fe19,
                                    0xc51fed4a0763928b, 0xdb7ec13950f4862a, 0x6fe9b308c2d714a5,
                                    0xa2847615fb9e3cd0};

static inline uint64_t rotated(uint64_t word, unsigned bits)
{
    return word >> bits | word << (64 - bits);
}

static inline void mix(uint64_t *a, uint64_t *b, uint64_t *c, uint64_t *d, const uint64_t *words,
                       uint64_t pair)
{
    *a += *b + words[pair >> 4 & 15];
    *d = rotated(*d ^ *a, 32);
    *c += *d;
    *b = rotated(*b ^ *c, 24);
    *a += *b + words[pair & 15];
    *d = rotated(*d ^ *a, 16);
    *c += *d;
    *b = rotated(*b ^ *c, 63);
}

/* Every target is little-endian. */
static void compress(struct hash *hash, bool is_last)
{
    uint64_t v[16], words[16];
    memcpy(words, hash->block, sizeof words);
    memcpy(v, hash->state, sizeof hash->state);
    memcpy(v + 8, START, sizeof START);
    v[12] ^= hash->size += hash->filled;
    v[14] ^= is_last ? UINT64_MAX : 0;
    for (size_t round = 0; round < 12; round++) {
        uint64_t order = ORDERS[round % 10];
        mix(v + 0, v + 4, v + 8, v + 12, words, order >> 56);
        mix(v + 1, v + 5, v + 9, v + 13, words, order >> 48);
        mix(v + 2, v + 6, v + 10, v + 14, words, order >> 40);
        mix(v + 3, v + 7, v + 11, v + 15, words, order >> 32);
        mix(v + 0, v + 5, v + 10, v + 15, words, order >> 24);
        mix(v + 1, v + 6, v + 11, v + 12, words, order >> 16);
        mix(v + 2, v + 7, v + 8, v + 13, words, order >> 8);
        mix(v + 3, v + 4, v + 9, v + 14, words, order);
    }
    for (size_t i = 0; i < 8; i++)
        hash->state[i] ^= v[i] ^ v[i + 8];
    hash->filled = 0;
}

struct hash hash_begin(void)
{
    struct hash hash = {0};
    memcpy(hash.state, START, sizeof START);
    hash.state[0] ^= 0x01010000 | sizeof(struct digest);
    return hash;
}

void hash_bytes(struct hash *hash, const void *bytes, size_t size)
{
    for (size_t at = 0, part; at < size; at += part) {
        if (hash->filled == sizeof hash->block)
            compress(hash, false);
        size_t room = sizeof hash->block - hash->filled;
        part = size - at < room ? size - at : room;
        memcpy(hash->block + hash->filled, (const char *)bytes + at, part);
        hash->filled += part;
    }
}

struct digest hash_end(struct hash hash)
{
    struct digest digest;
    memset(hash.block + hash.filled, 0, sizeof hash.block - hash.filled);
    compress(&hash, true);
    memcpy(digest.bytes, hash.state, sizeof digest.bytes);
    return digest;
}

void hash_number(struct hash *hash, uint64_t number)
{
    hash_bytes(hash, &number, sizeof number);
}

void hash_field(struct hash *hash, const void *bytes, size_t size)
{
    hash_number(hash, size);
    hash_bytes(hash, bytes, size);
}

void hash_text(struct hash *hash, const char *text)
{
    hash_field(hash, text, text ? strlen(text) + 1 : 0);
}

struct digest_name hash_name(const struct digest *digest)
{
    struct digest_name name;
    for (size_t i = 0; i < sizeof digest->bytes; i++)
        snprintf(name.text + 2 * i, 3, "%02x", digest->bytes[i]);
    return name;
}
