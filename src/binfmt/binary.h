/* What a program or shared library, ELF or PE, offers to the dynamic linker and asks of it. */
#ifndef BINFMT_BINARY_H
#define BINFMT_BINARY_H

#include "base/str.h"

#include <stdint.h>

/* A symbol version (ELF) or a function (PE) that must come from a library. */
struct requirement {
    const char *library, *name;
};
LIST_TYPE(requirement_list, const struct requirement);

struct binary {
    const char *architecture; /* such as "Linux x86-64" or "Windows 32-bit x86" */
    unsigned machine;         /* ELF's e_machine; 0 for PE, and if only the header could be read */
    const char *soname, *rpath, *runpath, *filter; /* each may be NULL */
    struct strings needed, delayed;                /* library names */
    struct strings offers;                         /* symbol versions, or exported functions */
    struct requirement_list requirements;
    bool cut_short; /* the file is truncated within a part that must be loaded */
};

/* False if the bytes are not in that format. Both are safe on any input. For a 32-bit or big-endian
 * file they fill in only the architecture. */
bool elf_read(const unsigned char *data, size_t size, struct binary *out);
bool pe_read(const unsigned char *data, size_t size, struct binary *out);

/* Bounds-checked access to a file, for elf_read and pe_read. Anything outside the file reads as 0
 * or "". */
struct image {
    const unsigned char *data;
    size_t size;
    size_t budget; /* bytes of text that may still be copied; bounds what a crafted file costs */
};
struct image image_of(const unsigned char *data, size_t size);
uint64_t image_number(const struct image *image, uint64_t at, unsigned width);
const char *image_text(struct image *image, uint64_t at);
void binary_require(struct binary *binary, const char *library, const char *name);

#endif
