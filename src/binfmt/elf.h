/* Writing and changing 64-bit little-endian ELF libraries. */
#ifndef BINFMT_ELF_H
#define BINFMT_ELF_H

#include "binfmt/binary.h"

/* A shim is a library with no code. It stands in for `real`, whose dependencies the dynamic linker
 * could not find otherwise. It loads `real` and `dependencies` by path, and symbol lookups pass
 * through to them. So we add nothing to the library path, and change no vendor's binary. With
 * `as_real`, the shim also takes the soname and symbol versions of `real`, for programs that link
 * to that name. */
void elf_write_shim(const struct binary *real, const char *real_path,
                    const struct strings *dependencies, bool as_real, struct buf *out);

/* The same, but a dependency that is a bare name is looked for in `folders`, and only if the
 * process has no library of that name yet. */
void elf_write_searching_shim(const struct binary *real, const char *real_path,
                              const struct strings *dependencies, const struct strings *folders,
                              bool as_real, struct buf *out);

/* Isolation lets a library share a process with another build of itself, or of a library that it
 * needs. A new soname is not enough, because a symbol binds to the first library that has its name
 * and version. So we also rename the symbol versions that start with one of `versions`, by making
 * their first letter lower-case; write these prefixes in capitals. Safe on any input. */
struct elf_isolation {
    const struct strings *versions;
    struct elf_extent {
        uint64_t at, end;
    } symbols, names;
};
struct elf_isolation elf_isolation_of(const unsigned char *data, size_t size,
                                      const struct strings *versions);
/* Patches `block`, which is the part of that library at `offset`. The block must hold whole
 * strings, each with the NUL before it. */
void elf_isolate(const struct elf_isolation *isolation, struct buf *block, uint64_t offset);

#endif
