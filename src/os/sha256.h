/* SHA-256 from the platform's crypto library. Digests are lower-case hex. */
#ifndef OS_SHA256_H
#define OS_SHA256_H

#include "base/err.h"

enum { SHA256_SIZE = 32 };
struct sha256;

struct sha256 *sha256_begin(void);
void sha256_add(struct sha256 *hash, const void *data, size_t size);
/* Each of these frees `hash`. */
void sha256_finish(struct sha256 *hash, unsigned char digest[SHA256_SIZE]);
char *sha256_end(struct sha256 *hash);

char *sha256_of_text(const char *text);
bool sha256_of_file(const char *path, const char **out, struct err *e);

#endif
