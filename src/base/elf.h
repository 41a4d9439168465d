/* 64-bit little-endian ELF libraries as bytes: reading their dynamic section, and writing a front.
 */
#ifndef BASE_ELF_H
#define BASE_ELF_H

#include "base/str.h"

struct elf_library {
    unsigned machine;
    const char *soname;   /* or NULL */
    struct list needed;   /* library names */
    struct list versions; /* the symbol versions that it defines */
};

/* False if the bytes are not such a file. Safe on any input. */
bool elf_read(const unsigned char *data, size_t size, struct elf_library *out);

/* A front is a library with no code. It stands in for `real`, whose dependencies the dynamic linker
 * could not find otherwise: it loads `real` and `dependencies` by path, and symbol lookups pass
 * through to them. So nothing joins the library path and no vendor's binary is changed.
 * With `as_real` it also takes the soname and symbol versions of `real`, for programs that link to
 * that name. */
void elf_write_front(const struct elf_library *real, const char *real_path,
                     const struct list *dependencies, bool as_real, struct buf *out);

#endif
