#include "binfmt/binary.h"

#include <string.h>

enum { NAME_LIMIT = 16384, TEXT_BUDGET = 8 << 20, COST_OF_A_TEXT = 64 };

struct image image_of(const unsigned char *data, size_t size)
{
    return (struct image){data, size, TEXT_BUDGET};
}

uint64_t image_number(const struct image *image, uint64_t at, unsigned width)
{
    uint64_t value = 0;
    if (at > image->size || image->size - at < width)
        return 0;
    while (width--)
        value = value << 8 | image->data[at + width];
    return value;
}

const char *image_text(struct image *image, uint64_t at)
{
    size_t room = at < image->size ? image->size - at : 0;
    const char *start = room ? (const char *)image->data + at : "";
    const char *end = memchr(start, 0, room < NAME_LIMIT ? room : NAME_LIMIT);
    size_t cost = COST_OF_A_TEXT + (end ? (size_t)(end - start) : NAME_LIMIT);
    image->budget -= cost < image->budget ? cost : image->budget;
    return end && image->budget ? str_copy(start) : "";
}

void binary_require(struct binary *binary, const char *library, const char *name)
{
    struct requirement *requirement = MEM_NEW(struct requirement);
    *requirement = (struct requirement){library, name};
    list_add(&binary->requirements, requirement);
}
