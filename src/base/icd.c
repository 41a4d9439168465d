#include "base/icd.h"

#include "base/text.h"

#include <string.h>

enum { LONGEST_FILE = 8192, SHOWN_AT_EACH_END = 24 };

/* Whether the first line goes on after a NUL byte. Nobody can then say which name was meant. */
static bool is_broken_by_nul(const unsigned char *data, size_t size)
{
    bool seen = false;
    for (size_t i = 0; i < size && data[i] != '\n'; i++) {
        if (seen && data[i] > ' ')
            return !text_is_utf16((const char *)data, size);
        seen |= !data[i];
    }
    return false;
}

/* Drops byte order marks, and invisible characters left by copy and paste. */
static const char *plain_text(const unsigned char *data, size_t size)
{
    static const char *const INVISIBLE[] = {"\xef\xbb\xbf", "\xe2\x80\x8b"};
    const char *text = is_broken_by_nul(data, size) ? "" : text_decode((const char *)data, size);
    for (size_t i = 0; i < COUNT(INVISIBLE); i++)
        text = str_replace(text, INVISIBLE[i], "");
    return str_replace(text, "\xc2\xa0", " ");
}

static const char *first_name(const char *text)
{
    struct strings lines = str_split(text, "\r\n");
    LIST_EACH (const char, line, &lines) {
        const char *name = str_trim(line);
        size_t length = strlen(name);
        if (length > 1 && strchr("\"'", *name) && name[length - 1] == *name)
            return str_slice(name + 1, length - 2);
        if (length && *name != '#')
            return name;
    }
    return "";
}

static const char *shown(const unsigned char *data, size_t size)
{
    struct buf out = {0};
    for (size_t i = 0; i < size; i++) {
        if (i == SHOWN_AT_EACH_END && size > 3 * (size_t)SHOWN_AT_EACH_END) {
            buf_adds(&out, "...");
            i = size - SHOWN_AT_EACH_END;
        }
        if (data[i] && strchr("\r\n\t", data[i]))
            buf_adds(&out, data[i] == '\r' ? "\\r" : data[i] == '\n' ? "\\n" : "\\t");
        else
            buf_addf(&out, data[i] < ' ' || data[i] > '~' ? "\\x%02x" : "%c", data[i]);
    }
    return buf_finish(&out);
}

static const char *flaw_of(const struct icd_text *text, const unsigned char *data, size_t size)
{
    const char *written = text->written;
    if (!*text->meant && !is_broken_by_nul(data, size))
        return "no library's name";
    if (memchr(data, 0, size))
        return "UTF-16 or NUL bytes";
    if (str_starts(written, "\xef\xbb\xbf"))
        return "a byte order mark (BOM)";
    if (strchr(written, '\r'))
        return "a carriage return (CRLF)";
    if (strchr(written, '\n') || !strstr(written, text->meant))
        return "more than one line";
    if (!str_equal(str_trim(written), written))
        return str_starts(written, text->meant) ? "trailing space" : "leading space";
    return strchr("\"'", *written) ? "quotes" : "invisible characters";
}

struct icd_text icd_parse(const unsigned char *data, size_t size, bool whole_file)
{
    size = size < LONGEST_FILE ? size : LONGEST_FILE;
    char *written = size ? str_slice((const char *)data, size) : str_copy("");
    size_t length = whole_file ? strlen(written) - str_ends(written, "\n") : strcspn(written, "\n");
    written[length] = '\0';
    struct icd_text text = {written, .meant = first_name(plain_text(data, size))};
    if (!*text.meant || !str_equal(written, text.meant))
        text.flaw = str_format("%s, as \"%s\"", flaw_of(&text, data, size), shown(data, size));
    return text;
}
