#include "binfmt/binary.h"

enum { SECTION_SIZE = 40, MOST_SECTIONS = 96, PE32_PLUS = 0x20b };
enum { EXPORTS = 0, IMPORTS = 1, DELAYED_IMPORTS = 13, IMPORT_SIZE = 20, DELAYED_SIZE = 32 };
#define number image_number

struct pe {
    struct image image;
    uint64_t header, optional;
};

/* The file offset of an address. If no section has it, an offset past the end of the file. */
static uint64_t offset_of(const struct pe *pe, uint64_t address)
{
    const struct image *image = &pe->image;
    uint64_t at = pe->optional + number(image, pe->header + 20, 2);
    uint64_t count = number(image, pe->header + 6, 2);
    for (uint64_t i = 0; address && i < count && i < MOST_SECTIONS; i++, at += SECTION_SIZE) {
        uint64_t into = address - number(image, at + 12, 4);
        if (into < number(image, at + 16, 4))
            return number(image, at + 20, 4) + into;
    }
    return image->size;
}

static bool is_cut_short(const struct pe *pe)
{
    const struct image *image = &pe->image;
    uint64_t at = pe->optional + number(image, pe->header + 20, 2);
    uint64_t count = number(image, pe->header + 6, 2);
    for (uint64_t i = 0; i < count && i < MOST_SECTIONS; i++, at += SECTION_SIZE)
        if (number(image, at + 20, 4) + number(image, at + 16, 4) > image->size)
            return true;
    return false;
}

static uint64_t follow(const struct pe *pe, uint64_t at)
{
    return offset_of(pe, number(&pe->image, at, 4));
}

static uint64_t directory(const struct pe *pe, uint64_t index)
{
    bool present = index < number(&pe->image, pe->optional + 108, 4);
    return present ? follow(pe, pe->optional + 112 + 8 * index) : pe->image.size;
}

static void read_imports(struct pe *pe, struct binary *out)
{
    struct image *image = &pe->image;
    size_t steps = image->size;
    for (uint64_t at = directory(pe, IMPORTS); image->budget && number(image, at + 12, 4);
         at += IMPORT_SIZE) {
        const char *library = image_text(image, follow(pe, at + 12));
        list_add(&out->needed, library);
        uint64_t item = follow(pe, number(image, at, 4) ? at : at + 16);
        for (; steps && image->budget && number(image, item, 8); item += 8, steps--)
            if (!(number(image, item, 8) >> 63)) /* else it is imported by number */
                binary_require(out, library, image_text(image, follow(pe, item) + 2));
    }
    for (uint64_t at = directory(pe, DELAYED_IMPORTS); image->budget && number(image, at + 4, 4);
         at += DELAYED_SIZE)
        list_add(&out->delayed, image_text(image, follow(pe, at + 4)));
}

static void read_exports(struct pe *pe, struct binary *out)
{
    uint64_t table = directory(pe, EXPORTS), at = follow(pe, table + 32);
    for (uint64_t left = number(&pe->image, table + 24, 4); left && pe->image.budget;
         left--, at += 4)
        list_add(&out->offers, image_text(&pe->image, follow(pe, at)));
}

bool pe_read(const unsigned char *data, size_t size, struct binary *out)
{
    struct pe pe = {.image = image_of(data, size)};
    pe.header = number(&pe.image, 60, 4);
    pe.optional = pe.header + 24;
    if (number(&pe.image, 0, 2) != ('M' | 'Z' << 8) ||
        number(&pe.image, pe.header, 4) != ('P' | 'E' << 8))
        return false;
    unsigned machine = (unsigned)number(&pe.image, pe.header + 4, 2);
    *out = (struct binary){.architecture = machine == 0x8664   ? "Windows x86-64"
                                           : machine == 0xaa64 ? "Windows arm64"
                                           : machine == 0x14c
                                               ? "Windows 32-bit x86"
                                               : str_format("Windows machine %#x", machine)};
    if (number(&pe.image, pe.optional, 2) == PE32_PLUS) {
        out->cut_short = is_cut_short(&pe);
        read_imports(&pe, out);
        read_exports(&pe, out);
    }
    return true;
}
