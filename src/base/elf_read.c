#include "base/elf.h"
#include "base/elf_format.h"

#include <stdint.h>
#include <string.h>

enum { ITEM_LIMIT = 4096, NAME_LIMIT = 4096 };

struct image {
    const unsigned char *data;
    size_t size;
};

/* Anything outside the file reads as 0. */
static uint64_t number(const struct image *image, uint64_t at, unsigned width)
{
    uint64_t value = 0;
    if (at > image->size || image->size - at < width)
        return 0;
    while (width--)
        value = value << 8 | image->data[at + width];
    return value;
}

static const char *text_at(const struct image *image, uint64_t at)
{
    if (at >= image->size)
        return "";
    const char *start = (const char *)image->data + at;
    size_t room = image->size - at < NAME_LIMIT ? image->size - at : NAME_LIMIT;
    return memchr(start, 0, room) ? str_copy(start) : "";
}

/* The file offset of the dynamic segment, or of an address in a loaded one; 0 if there is none. */
static uint64_t find_offset(const struct image *image, unsigned type, uint64_t address)
{
    uint64_t at = number(image, 32, 8);
    for (uint64_t left = number(image, 56, 2); left; left--, at += SEGMENT_SIZE) {
        uint64_t into = type == SEGMENT_LOAD ? address - number(image, at + 16, 8) : 0;
        if (number(image, at, 4) == type && into < number(image, at + 32, 8))
            return number(image, at + 8, 8) + into;
    }
    return 0;
}

static uint64_t tag_value(const struct image *image, uint64_t at, uint64_t wanted)
{
    for (int i = 0; i < ITEM_LIMIT && number(image, at, 8) != TAG_END; i++, at += TAG_SIZE)
        if (number(image, at, 8) == wanted)
            return number(image, at + 8, 8);
    return 0;
}

bool elf_read(const unsigned char *data, size_t size, struct elf_library *out)
{
    const struct image image = {data, size};
    if (size < HEADER_SIZE || memcmp(data, ELF_MAGIC, strlen(ELF_MAGIC)) != 0)
        return false;
    *out = (struct elf_library){.machine = (unsigned)number(&image, 18, 2)};
    uint64_t tags = find_offset(&image, SEGMENT_DYNAMIC, 0);
    if (!tags)
        return true;
    uint64_t strings = find_offset(&image, SEGMENT_LOAD, tag_value(&image, tags, TAG_STRINGS));
    for (uint64_t i = 0, at = tags; i < ITEM_LIMIT && number(&image, at, 8); i++, at += TAG_SIZE) {
        if (number(&image, at, 8) == TAG_NEEDED)
            list_add(&out->needed, text_at(&image, strings + number(&image, at + 8, 8)));
        if (number(&image, at, 8) == TAG_SONAME)
            out->soname = text_at(&image, strings + number(&image, at + 8, 8));
    }
    uint64_t at = find_offset(&image, SEGMENT_LOAD, tag_value(&image, tags, TAG_VERDEF));
    uint64_t count = tag_value(&image, tags, TAG_VERDEF_COUNT);
    for (uint64_t i = 0; i < count && i < ITEM_LIMIT; i++, at += number(&image, at + 16, 4)) {
        uint64_t name = number(&image, at + number(&image, at + 12, 4), 4);
        if (!(number(&image, at + 2, 2) & VERDEF_BASE))
            list_add(&out->versions, text_at(&image, strings + name));
    }
    return true;
}
