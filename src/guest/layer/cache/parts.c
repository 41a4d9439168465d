#include "guest/layer/cache/parts.h"

#include <string.h>

#define SECONDS "seconds"

void parts_add(struct text *content, const char *name, const void *bytes, size_t size)
{
    text_add_bytes(content, name, strlen(name) + 1);
    text_add_bytes(content, &(uint64_t){size}, sizeof(uint64_t));
    text_add_bytes(content, bytes, size);
}

bool parts_next(const struct text *content, struct part *part)
{
    uint64_t size = 0;
    size_t at = part->name ? (size_t)(part->bytes - content->data) + part->size : 0;
    if (at == content->size)
        return false;
    const char *name = content->data + at;
    at += strlen(name) + 1 + sizeof size;
    if (at > content->size)
        return false;
    memcpy(&size, content->data + at - sizeof size, sizeof size);
    if (size > content->size - at)
        return false;
    *part = (struct part){name, content->data + at, size};
    return true;
}

struct part parts_find(const struct text *content, const char *name)
{
    for (struct part part = {0}; parts_next(content, &part);)
        if (strcmp(part.name, name) == 0)
            return part;
    return (struct part){0};
}

void parts_add_seconds(struct text *content, double seconds)
{
    parts_add(content, SECONDS, &seconds, sizeof seconds);
}

double parts_seconds(const struct text *content)
{
    const struct part part = parts_find(content, SECONDS);
    double seconds = 0;
    if (part.size == sizeof seconds)
        memcpy(&seconds, part.bytes, sizeof seconds);
    return seconds;
}
