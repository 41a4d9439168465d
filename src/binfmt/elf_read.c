#include "binfmt/binary.h"
#include "binfmt/elf_format.h"

#include <string.h>

enum { ITEM_LIMIT = 4096 };
#define number image_number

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

static bool is_cut_short(const struct image *image)
{
    uint64_t at = number(image, 32, 8), count = number(image, 56, 2);
    bool cut = at > image->size || count * SEGMENT_SIZE > image->size - at;
    for (; count && !cut; count--, at += SEGMENT_SIZE)
        cut = number(image, at, 4) == SEGMENT_LOAD &&
              number(image, at + 8, 8) + number(image, at + 32, 8) > image->size;
    return cut;
}

static uint64_t tag_value(const struct image *image, uint64_t at, uint64_t wanted)
{
    for (int i = 0; i < ITEM_LIMIT && number(image, at, 8) != TAG_END; i++, at += TAG_SIZE)
        if (number(image, at, 8) == wanted)
            return number(image, at + 8, 8);
    return 0;
}

static void read_names(struct image *image, uint64_t at, uint64_t strings, struct binary *out)
{
    for (int i = 0; i < ITEM_LIMIT && number(image, at, 8) != TAG_END; i++, at += TAG_SIZE) {
        uint64_t tag = number(image, at, 8), text = strings + number(image, at + 8, 8);
        if (tag == TAG_NEEDED)
            list_add(&out->needed, image_text(image, text));
        const char **field = tag == TAG_SONAME    ? &out->soname
                             : tag == TAG_RPATH   ? &out->rpath
                             : tag == TAG_RUNPATH ? &out->runpath
                             : tag == TAG_FILTER  ? &out->filter
                                                  : NULL;
        if (field)
            *field = image_text(image, text);
    }
}

static void read_versions(struct image *image, uint64_t tags, uint64_t strings, struct binary *out)
{
    uint64_t at = find_offset(image, SEGMENT_LOAD, tag_value(image, tags, TAG_VERDEF));
    uint64_t count = tag_value(image, tags, TAG_VERDEF_COUNT);
    for (uint64_t i = 0; i < count && i < ITEM_LIMIT; i++, at += number(image, at + 16, 4)) {
        uint64_t name = number(image, at + number(image, at + 12, 4), 4);
        if (!(number(image, at + 2, 2) & VERDEF_BASE))
            list_add(&out->offers, image_text(image, strings + name));
    }
    at = find_offset(image, SEGMENT_LOAD, tag_value(image, tags, TAG_VERNEED));
    count = tag_value(image, tags, TAG_VERNEED_COUNT);
    for (uint64_t seen = 0; count-- && seen++ < ITEM_LIMIT; at += number(image, at + 12, 4)) {
        const char *library = image_text(image, strings + number(image, at + 4, 4));
        uint64_t item = at + number(image, at + 8, 4), items = number(image, at + 2, 2);
        for (; items-- && seen++ < ITEM_LIMIT; item += number(image, item + 12, 4))
            if (!(number(image, item + 4, 2) & VERNEED_WEAK))
                binary_require(out, library,
                               image_text(image, strings + number(image, item + 8, 4)));
    }
}

static const char *architecture(const struct image *image)
{
    unsigned machine = (unsigned)number(image, 18, 2);
    const char *name = machine == 62 || machine == 3     ? "x86"
                       : machine == 183 || machine == 40 ? "arm"
                                                         : NULL;
    if (!name || image->data[5] != 1)
        return str_format("Linux ELF machine %u", machine);
    if (image->data[4] != 2 || machine == 3 || machine == 40)
        return str_format("Linux 32-bit %s", name);
    return machine == 62 ? "Linux x86-64" : "Linux arm64";
}

bool elf_read(const unsigned char *data, size_t size, struct binary *out)
{
    struct image image = image_of(data, size);
    if (size < HEADER_SIZE || memcmp(data, ELF_MAGIC, 4) != 0)
        return false;
    *out = (struct binary){.architecture = architecture(&image)};
    if (memcmp(data, ELF_MAGIC, strlen(ELF_MAGIC)) != 0)
        return true;
    out->machine = (unsigned)number(&image, 18, 2);
    out->cut_short = is_cut_short(&image);
    uint64_t tags = find_offset(&image, SEGMENT_DYNAMIC, 0);
    if (!tags)
        return true;
    uint64_t strings = find_offset(&image, SEGMENT_LOAD, tag_value(&image, tags, TAG_STRINGS));
    read_names(&image, tags, strings, out);
    read_versions(&image, tags, strings, out);
    return true;
}
