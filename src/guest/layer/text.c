#include "guest/layer/text.h"

#include "guest/layer/system.h"

#include <stdlib.h>
#include <string.h>

static void *or_end(void *block)
{
    if (block)
        return block;
    fputs("ocl-setup: out of memory\n", stderr);
    abort();
}

void *zeroed(size_t size)
{
    return or_end(calloc(size ? size : 1, 1));
}

void *resized(void *block, size_t size)
{
    return or_end(realloc(block, size));
}

char *text_copy(const char *text, size_t length)
{
    return memcpy(zeroed(length + 1), text, length);
}

static char *extend(struct text *text, size_t size)
{
    text->size += size;
    if (text->size >= text->capacity) {
        text->capacity = 2 * text->size + 1;
        text->data = resized(text->data, text->capacity);
    }
    text->data[text->size] = '\0';
    return text->data + text->size - size;
}

void text_add_bytes(struct text *text, const void *bytes, size_t size)
{
    memcpy(extend(text, size), bytes, size);
}

void text_add_list(struct text *text, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments);
    vsnprintf(extend(text, size), size + 1, format, again);
    va_end(again);
}

void text_add(struct text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_add_list(text, format, arguments);
    va_end(arguments);
}

bool text_add_file(struct text *text, const char *path)
{
    FILE *file = system_open_file(path, "rb");
    char block[4096];
    if (!file)
        return false;
    extend(text, 0);
    for (size_t size; (size = fread(block, 1, sizeof block, file));)
        text_add_bytes(text, block, size);
    fclose(file);
    return true;
}

bool text_add_source(struct text *text, cl_uint count, const char **strings, const size_t *lengths)
{
    for (cl_uint i = 0; strings && i < count; i++) {
        if (!strings[i])
            return false;
        text_add_bytes(text, strings[i],
                       lengths && lengths[i] ? strnlen(strings[i], lengths[i])
                                             : strlen(strings[i]));
    }
    return strings && count;
}

bool text_starts(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_has_word(const char *list, const char *word)
{
    size_t length = strlen(word);
    for (const char *at = list; at && length && (at = strstr(at, word)); at += length)
        if ((at == list || at[-1] == ' ') && (!at[length] || at[length] == ' '))
            return true;
    return false;
}

unsigned text_version(const char *text)
{
    char *end = NULL;
    unsigned long major = strtoul(text + strcspn(text, "0123456789"), &end, 10);
    return (unsigned)(100 * major + (*end == '.' ? 10 * strtoul(end + 1, NULL, 10) : 0));
}

bool text_next_word(const char **rest, char word[LONGEST_WORD])
{
    const char *start = *rest ? *rest + strspn(*rest, " ") : "";
    size_t length = strcspn(start, " ");
    snprintf(word, LONGEST_WORD, "%.*s", (int)length, start);
    *rest = start + length;
    return length;
}

cl_int answer(const void *bytes, size_t length, QUERY_PARAMETERS)
{
    if (value && value_size < length)
        return CL_INVALID_VALUE;
    if (value && length)
        memcpy(value, bytes, length);
    if (value_size_ret)
        *value_size_ret = length;
    return CL_SUCCESS;
}

cl_int answer_string(const char *text, QUERY_PARAMETERS)
{
    return answer(text, strlen(text) + 1, QUERY);
}

cl_int answer_text(struct text *text, QUERY_PARAMETERS)
{
    cl_int status = answer_string(text->data ? text->data : "", QUERY);
    free(text->data);
    return status;
}
