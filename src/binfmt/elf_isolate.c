#include "binfmt/elf.h"
#include "binfmt/elf_format.h"

#include <ctype.h>
#include <string.h>

enum {
    SECTION_SIZE = 64,
    SECTION_DYNAMIC_SYMBOLS = 11,
    SYMBOL_INFO = 4,
    BIND_WEAK = 2,
    BIND_UNIQUE = 10,
};

/* Empty if the section is not wholly in the file. */
static struct elf_extent section(const struct image *image, uint64_t header)
{
    uint64_t at = image_number(image, header + 24, 8), size = image_number(image, header + 32, 8);
    if (at > image->size || size > image->size - at)
        return (struct elf_extent){0};
    return (struct elf_extent){at, at + size};
}

struct elf_isolation elf_isolation_of(const unsigned char *data, size_t size,
                                      const struct strings *versions)
{
    const struct image image = image_of(data, size);
    uint64_t first = image_number(&image, 40, 8), count = image_number(&image, 60, 2);
    for (uint64_t header = first; count--; header += SECTION_SIZE) {
        uint64_t names = first + image_number(&image, header + 40, 4) * SECTION_SIZE;
        if (image_number(&image, header + 4, 4) == SECTION_DYNAMIC_SYMBOLS)
            return (struct elf_isolation){versions, section(&image, header),
                                          section(&image, names)};
    }
    return (struct elf_isolation){.versions = versions};
}

/* The version's hash is left unchanged, both in the library that defines it and in those that need
 * it, so the hashes still match. The dynamic linker compares the names too, and those now differ
 * from the other build's. */
static void rename_versions(struct elf_extent names, const char *prefix, struct buf *block,
                            uint64_t offset)
{
    size_t length = strlen(prefix);
    uint64_t at = names.at > offset ? names.at : offset;
    while (++at + length < names.end && at + length < offset + block->size) {
        char *name = block->data + (at - offset);
        if (!name[-1] && memcmp(name, prefix, length) == 0)
            *name = (char)tolower((unsigned char)*name);
    }
}

/* A process shares one STB_GNU_UNIQUE symbol of each name, whatever its version. So make such
 * symbols weak. */
static void weaken_unique_symbols(struct elf_extent symbols, struct buf *block, uint64_t offset)
{
    unsigned char *data = (unsigned char *)block->data;
    for (uint64_t at = symbols.at; at + SYMBOL_SIZE <= symbols.end && offset < symbols.end;
         at += SYMBOL_SIZE) {
        uint64_t info = at + SYMBOL_INFO - offset;
        if (info < block->size && data[info] >> 4 == BIND_UNIQUE)
            data[info] = BIND_WEAK << 4 | (data[info] & 0xf);
    }
}

void elf_isolate(const struct elf_isolation *isolation, struct buf *block, uint64_t offset)
{
    LIST_EACH (const char, prefix, isolation->versions)
        rename_versions(isolation->names, prefix, block, offset);
    weaken_unique_symbols(isolation->symbols, block, offset);
}
