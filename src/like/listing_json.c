/* clinfo prints its JSON piece by piece. With `-d 1:0` it puts a comma before a list's first item,
 * and some values come out bare: nothing at all, a hexadecimal number, or a query's error. */
#include "like/listing.h"

#include <string.h>

#define SPACES " \t\r\n"

static size_t string_length(const char *start)
{
    const char *c = start + 1;
    while (*c && *c != '"')
        c += *c == '\\' && c[1] ? 2 : 1;
    return (size_t)(c - start) + (*c == '"');
}

/* Adds the unquoted value at `start` as valid JSON. Returns the end of that value. */
static const char *add_bare_value(struct buf *out, const char *start)
{
    size_t length = strcspn(start, *start == '<' ? ">\"\n" : SPACES ",]}\"\\");
    if (*start == '<' || !length) {
        buf_adds(out, "null");
        return start + length + (start[length] == '>');
    }
    const char *quote = str_starts(start, "0x") ? "\"" : "";
    buf_addf(out, "%s%.*s%s", quote, (int)length, start, quote);
    return start + length;
}

const char *listing_mend_json(const char *text)
{
    struct buf out = {0};
    char last = '\0'; /* the last character before `text` that is not a space */
    while (*text && !str_starts(text, "```")) {
        size_t length = *text == '"' ? string_length(text) : 1;
        if (last == ':' && !strchr(SPACES "\"[{", *text)) {
            text = add_bare_value(&out, text);
            last = '"';
            continue;
        }
        if (*text != ',' || last != '[')
            buf_add(&out, text, length);
        if (!strchr(SPACES, *text))
            last = *text;
        text += length;
    }
    return buf_finish(&out);
}
