#include "base/elf.h"
#include "base/elf_format.h"

#include <ctype.h>
#include <string.h>

enum {
    SECTION_SIZE = 64,
    SECTION_DYNAMIC_SYMBOLS = 11,

    BIND_WEAK = 2,
    BIND_UNIQUE = 10,
};

struct extent {
    size_t at, end;
};

/* Empty if the section is not wholly in the file. */
static struct extent section(const struct image *image, uint64_t header)
{
    uint64_t at = image_number(image, header + 24, 8), size = image_number(image, header + 32, 8);
    if (at > image->size || size > image->size - at)
        return (struct extent){0};
    return (struct extent){at, at + size};
}

/* A version's hash stays as it was, in the library that offers it and in those that ask for it. The
 * dynamic linker compares both the hashes and the names. */
static void rename_versions(unsigned char *data, struct extent names, const char *prefix)
{
    size_t length = strlen(prefix);
    for (size_t at = names.at + 1; at + length < names.end; at++)
        if (!data[at - 1] && memcmp(data + at, prefix, length) == 0)
            data[at] = (unsigned char)tolower(data[at]);
}

/* A process has one unique symbol of each name, whatever its version. */
static void weaken_unique_symbols(unsigned char *data, struct extent symbols)
{
    for (size_t at = symbols.at; at + SYMBOL_SIZE <= symbols.end; at += SYMBOL_SIZE)
        if (data[at + 4] >> 4 == BIND_UNIQUE)
            data[at + 4] = BIND_WEAK << 4 | (data[at + 4] & 0xf);
}

void elf_isolate(struct buf *library, const struct strings *versions)
{
    unsigned char *data = (unsigned char *)library->data;
    const struct image image = image_of(data, library->size);
    uint64_t first = image_number(&image, 40, 8), count = image_number(&image, 60, 2);
    for (uint64_t header = first; count--; header += SECTION_SIZE) {
        if (image_number(&image, header + 4, 4) != SECTION_DYNAMIC_SYMBOLS)
            continue;
        uint64_t names = first + image_number(&image, header + 40, 4) * SECTION_SIZE;
        LIST_EACH (const char, prefix, versions)
            rename_versions(data, section(&image, names), prefix);
        weaken_unique_symbols(data, section(&image, header));
        return;
    }
}
