#include "binfmt/bitcode.h"

#include "binfmt/binary.h"

/* After its magic, LLVM bitcode is a sequence of blocks. Each states its length in words, and there
 * are at least three: the producer, the module and its strings. */
bool bitcode_is_whole(const unsigned char *data, size_t size)
{
    const struct image image = image_of(data, size);
    uint64_t at = 4, blocks = 0;
    if (image_number(&image, 0, 4) == 0x0b17c0de) /* wrapped, as on macOS */
        return image_number(&image, 8, 4) + image_number(&image, 12, 4) <= image.size;
    for (; at + 8 <= image.size && (image_number(&image, at, 1) & 3) == 1; blocks++)
        at += 8 + 4 * image_number(&image, at + 4, 4);
    return image_number(&image, 0, 4) == 0xdec04342 && blocks > 2 && at <= image.size;
}
