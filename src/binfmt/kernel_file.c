#include "binfmt/kernel_file.h"

#include "binfmt/binary.h"

/* After its magic, LLVM bitcode is a row of blocks. Each states its length in words, and there are
 * at least three: the producer, the module and its strings. */
static bool is_whole_bitcode(const struct image *image)
{
    uint64_t at = 4, blocks = 0;
    if (image_number(image, 0, 4) == 0x0b17c0de) /* wrapped, as on macOS */
        return image_number(image, 8, 4) + image_number(image, 12, 4) <= image->size;
    for (; at + 8 <= image->size && (image_number(image, at, 1) & 3) == 1; blocks++)
        at += 8 + 4 * image_number(image, at + 4, 4);
    return image_number(image, 0, 4) == 0xdec04342 && blocks > 2 && at <= image->size;
}

static bool fits(const struct image *image, uint64_t offset, uint64_t size)
{
    return offset <= image->size && size <= image->size - offset;
}

static bool is_whole_elf(const struct image *image)
{
    enum { NO_BITS = 8 };
    uint64_t at = image_number(image, 40, 8), step = image_number(image, 58, 2),
             count = image_number(image, 60, 2);
    bool whole = step && fits(image, at, count * step);
    for (; whole && count; count--, at += step)
        whole = image_number(image, at + 4, 4) == NO_BITS ||
                fits(image, image_number(image, at + 24, 8), image_number(image, at + 32, 8));
    return whole;
}

/* A library, or a driver's binary. The drivers that have a format of their own test it themselves.
 */
static bool is_whole_code(const struct image *image)
{
    uint64_t magic = image_number(image, 0, 4);
    return magic == 0x464c457f   ? is_whole_elf(image)
           : magic == 0xdec04342 ? is_whole_bitcode(image)
                                 : image->size > 64 && image_number(image, 0, 8);
}

/* It ends by building its one object. */
static bool is_whole_pickle(const struct image *image)
{
    return image->size > 2 && image->data[0] == 0x80 && image->data[image->size - 1] == '.' &&
           image->data[image->size - 2] == 'b';
}

/* Texts or binaries, each after its length. Their count may come first. */
static bool is_whole_records(const struct image *image)
{
    uint64_t at = image_number(image, 0, 8) == 1 ? 8 : 0;
    while (fits(image, at, 8) && fits(image, at + 8, image_number(image, at, 8)))
        at += 8 + image_number(image, at, 8);
    return at > 8 && at == image->size;
}

/* Its header has the size and the number of its pages, big-endian. SQLite takes an empty file for a
 * new one. */
static bool is_whole_database(const struct image *image)
{
    uint64_t page = image_number(image, 16, 1) << 8 | image_number(image, 17, 1) << 16, pages = 0;
    for (uint64_t at = 28; at < 32; at++)
        pages = pages << 8 | image_number(image, at, 1);
    return !image->size || (page && image->size >= page && image->size >= page * pages);
}

/* Nobody holds one that lasts. */
static bool is_stale_lock(const struct image *image)
{
    (void)image;
    return false;
}

static const struct kind {
    const char *pattern;
    bool (*is_whole)(const struct image *);
} KINDS[] = {
    {"*.bc", is_whole_bitcode},      {"*.so", is_whole_code},     {"binary", is_whole_code},
    {"info", is_whole_pickle},       {"*.bin", is_whole_records}, {"*.src", is_whole_records},
    {"*.sqlite", is_whole_database}, {"lock", is_stale_lock},     {"*.lock", is_stale_lock},
};

static const struct kind *kind_of(const char *name)
{
    for (size_t i = 0; i < COUNT(KINDS); i++)
        if (str_glob(KINDS[i].pattern, name))
            return &KINDS[i];
    return NULL;
}

bool kernel_file_is_known(const char *name)
{
    return kind_of(name);
}

bool kernel_file_is_whole(const char *name, const unsigned char *data, size_t size)
{
    const struct image image = image_of(data, size);
    return !kind_of(name) || kind_of(name)->is_whole(&image);
}
