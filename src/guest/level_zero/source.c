#include "guest/level_zero/source.h"

#include "guest/level_zero/support.h"

#include <stdlib.h>
#include <string.h>

/* A binary is this header, and then three fields for each source: its SPIR-V, its flags and its
 * constants' values. Each field starts with its size. */
struct header {
    char mark[16];
    uint64_t checksum;
};
static const char MARK[sizeof((struct header){0}.mark)] = "ocl-setup ze 1\n";

/* FNV-1a */
static uint64_t checksum(const uint8_t *bytes, size_t size)
{
    uint64_t sum = 0xcbf29ce484222325;
    for (size_t i = 0; i < size; i++)
        sum = (sum ^ bytes[i]) * 0x100000001b3;
    return sum;
}

static const char *add(struct sources *sources, const void *spirv, size_t size, char *flags)
{
    sources->items = resized(sources->items, sources->count + 1, sizeof *sources->items);
    struct source *source = &sources->items[sources->count++];
    *source = (struct source){copied(spirv, size), size, checksum(spirv, size), .flags = flags};
    return spirv_read(source->words, size, &source->spirv);
}

/* A program may give values for constants that the compiler has dropped. */
static const char *take_values(struct source *source, const struct given_values *given)
{
    if (given->count && (!given->ids || !given->values))
        return "its specialization constants have no ids or no values";
    source->values = zeroed(source->spirv.constant_count, sizeof *source->values);
    for (size_t i = 0; i < source->spirv.constant_count; i++) {
        struct constant_value constant = {source->spirv.constants[i].id,
                                          .size = source->spirv.constants[i].size};
        uint32_t at = given->count;
        while (at && given->ids[at - 1] != constant.id)
            at--;
        if (!at)
            continue;
        if (!given->values[at - 1] || constant.size > sizeof constant.value)
            return "a specialization constant has no value, or is not a scalar";
        memcpy(&constant.value, given->values[at - 1], constant.size);
        source->values[source->value_count++] = constant;
    }
    return NULL;
}

const char *sources_add(struct sources *sources, const void *spirv, size_t size, const char *flags,
                        const struct given_values *given)
{
    flags = flags ? flags : "";
    const char *problem = add(sources, spirv, size, copied(flags, strlen(flags) + 1));
    return problem ? problem : take_values(&sources->items[sources->count - 1], given);
}

struct field {
    const uint8_t *bytes;
    uint64_t size;
};

static bool take_field(struct field *rest, struct field *out)
{
    if (rest->size < sizeof out->size)
        return false;
    memcpy(&out->size, rest->bytes, sizeof out->size);
    out->bytes = rest->bytes + sizeof out->size;
    if (out->size > rest->size - sizeof out->size)
        return false;
    *rest = (struct field){out->bytes + out->size, rest->size - sizeof out->size - out->size};
    return true;
}

const char *sources_add_binary(struct sources *sources, const uint8_t *binary, size_t size)
{
    static const char DAMAGED[] = "it is damaged or cut short";
    struct header header;
    if (size <= sizeof header || memcmp(binary, MARK, sizeof MARK) != 0)
        return "it is for another device; this one needs SPIR-V, or a binary of its own";
    memcpy(&header, binary, sizeof header);
    struct field rest = {binary + sizeof header, size - sizeof header}, spirv, flags, values;
    const char *problem = header.checksum == checksum(rest.bytes, rest.size) ? NULL : DAMAGED;
    while (!problem && rest.size) {
        if (!take_field(&rest, &spirv) || !take_field(&rest, &flags) || !take_field(&rest, &values))
            return DAMAGED;
        problem = add(sources, spirv.bytes, spirv.size,
                      memcpy(zeroed(flags.size + 1, 1), flags.bytes, flags.size));
        struct source *source = &sources->items[sources->count - 1];
        source->values = copied(values.bytes, values.size);
        source->value_count = values.size / sizeof *source->values;
        for (size_t i = 0; i < source->value_count; i++)
            if (source->values[i].size > sizeof source->values[i].value)
                problem = DAMAGED;
    }
    return problem;
}

static size_t put_field(uint8_t *out, size_t at, const void *bytes, uint64_t size)
{
    if (out)
        memcpy(out + at, &size, sizeof size);
    if (out && size)
        memcpy(out + at + sizeof size, bytes, size);
    return at + sizeof size + size;
}

size_t sources_write_binary(const struct sources *sources, uint8_t *out)
{
    struct header header;
    size_t size = sizeof header;
    for (size_t i = 0; i < sources->count; i++) {
        const struct source *source = &sources->items[i];
        size = put_field(out, size, source->words, source->size);
        size = put_field(out, size, source->flags, strlen(source->flags));
        size = put_field(out, size, source->values, source->value_count * sizeof *source->values);
    }
    if (out) {
        memcpy(header.mark, MARK, sizeof MARK);
        header.checksum = checksum(out + sizeof header, size - sizeof header);
        memcpy(out, &header, sizeof header);
    }
    return size;
}

void sources_release(struct sources *sources)
{
    for (size_t i = 0; i < sources->count; i++) {
        spirv_release(&sources->items[i].spirv);
        free(sources->items[i].words);
        free(sources->items[i].flags);
        free(sources->items[i].values);
    }
    free(sources->items);
    *sources = (struct sources){0};
}

void sources_add_copy(struct sources *sources, const struct source *source)
{
    add(sources, source->words, source->size, copied(source->flags, strlen(source->flags) + 1));
    struct source *copy = &sources->items[sources->count - 1];
    copy->values = copied(source->values, source->value_count * sizeof *source->values);
    copy->value_count = source->value_count;
}
