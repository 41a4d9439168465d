#include "base/text.h"

#include "base/str.h"

#include <ctype.h>
#include <string.h>

/* `url` is what follows "://". A password may hold a raw `/` or `@`, so hide up to the last `@`. */
static void add_redacted_url(struct buf *out, const char *url, const char *end)
{
    for (const char *at = end; at > url;)
        if (*--at == '@') {
            buf_adds(out, "***");
            url = at;
        }
    const char *query = memchr(url, '?', (size_t)(end - url)), *stop = query ? query : end;
    const char *token = bytes_find(url, (size_t)(stop - url), "/t/", 3);
    if (token) {
        buf_add(out, url, (size_t)(token - url));
        buf_adds(out, "/t/***");
        for (url = token + 3; url < stop && *url != '/';)
            url++;
    }
    buf_add(out, url, (size_t)(stop - url));
    buf_adds(out, query ? "?***" : "");
}

void text_add_redacted(struct buf *out, const char *data, size_t size)
{
    const char *end = data + size;
    for (const char *at; (at = bytes_find(data, (size_t)(end - data), "://", 3));) {
        at += 3;
        buf_add(out, data, (size_t)(at - data));
        for (data = at; data < end && !strchr(" \t\r\n", *data);)
            data++;
        add_redacted_url(out, at, data);
    }
    buf_add(out, data, (size_t)(end - data));
}

char *text_redact(const char *text)
{
    struct buf out = {0};
    text_add_redacted(&out, text, strlen(text));
    return buf_finish(&out);
}

/* The length of the well-formed sequence at `c`, or 0. */
static size_t utf8_length(const unsigned char *c)
{
    if (*c < 0x80)
        return 1;
    if (*c < 0xc2 || *c > 0xf4)
        return 0;
    size_t length = *c < 0xe0 ? 2 : *c < 0xf0 ? 3 : 4;
    unsigned low = *c == 0xe0 ? 0xa0 : *c == 0xf0 ? 0x90 : 0x80;
    unsigned high = *c == 0xed ? 0x9f : *c == 0xf4 ? 0x8f : 0xbf;
    for (size_t i = 1; i < length; i++, low = 0x80, high = 0xbf)
        if (c[i] < low || c[i] > high)
            return 0;
    return length;
}

char *text_valid_utf8(const char *text)
{
    struct buf out = {0};
    while (*text) {
        size_t length = utf8_length((const unsigned char *)text);
        buf_add(&out, length ? text : "?", length ? length : 1);
        text += length ? length : 1;
    }
    return buf_finish(&out);
}

static void add_utf8(struct buf *out, uint32_t code)
{
    static const unsigned char LEAD[] = {0, 0xc0, 0xe0, 0xf0};
    unsigned more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    buf_add(out, &(unsigned char){(unsigned char)(LEAD[more] | code >> 6 * more)}, 1);
    while (more--)
        buf_add(out, &(unsigned char){(unsigned char)(0x80 | (code >> 6 * more & 0x3f))}, 1);
}

bool text_is_utf16(const char *data, size_t size)
{
    return size > 1 && (!memcmp(data, "\xff\xfe", 2) || !memcmp(data, "\xfe\xff", 2));
}

char *text_decode(const char *data, size_t size)
{
    const unsigned char *bytes = (const unsigned char *)data;
    bool little = text_is_utf16(data, size) && bytes[0] == 0xff;
    bool big = text_is_utf16(data, size) && !little;
    struct buf out = {0};
    if (!little && !big)
        buf_add(&out, data, size);
    for (size_t i = 0; (little || big) && i + 1 < size; i += 2) {
        uint32_t code = (uint32_t)bytes[i + little] << 8 | bytes[i + big];
        if (code >> 10 == 0x36 && i + 3 < size) { /* the first half of a surrogate pair */
            i += 2;
            code =
                0x10000 + ((code & 0x3ff) << 10 | (bytes[i + little] & 3U) << 8 | bytes[i + big]);
        }
        add_utf8(&out, code);
    }
    char *text = buf_finish(&out);
    return str_starts(text, "\xef\xbb\xbf") ? text + 3 : text;
}

char *text_inert(const char *text)
{
    char *line = text_valid_utf8(text);
    for (char *c = line; *c; c++)
        if ((unsigned char)*c < ' ' || *c == 0x7f)
            *c = ' ';
    /* GitHub acts on `##[` and Azure on `##vso[` anywhere in a line. GitHub also acts on `::` at
     * the start of a line. */
    line = str_replace(str_replace(line, "##[", "## ["), "##vso[", "## vso[");
    const char *start = line;
    while (*start == ' ' || (unsigned char)*start >= 0x80)
        start++;
    return str_starts(start, "::") ? str_format("> %s", line) : line;
}

char *text_inert_lines(const char *text)
{
    struct strings lines = str_split(text, "\r\n");
    for (size_t i = 0; i < lines.count; i++)
        lines.items[i] = text_inert(lines.items[i]);
    return str_join(&lines, "\n");
}

char *text_last_lines(const char *text, unsigned count)
{
    struct strings lines = str_split(text, "\r\n"), kept = {0};
    LIST_EACH (const char, line, &lines)
        if (*str_trim(line))
            list_add(&kept, line);
    if (kept.count > count) {
        kept.items += kept.count - count;
        kept.count = count;
    }
    return str_join(&kept, "\n");
}

char *text_shell_word(const char *text)
{
    bool plain = *text;
    for (const char *c = text; *c; c++)
        plain &= (unsigned char)*c < 0x80 && (isalnum((unsigned char)*c) || strchr("/._-+:@,", *c));
    return plain ? str_copy(text) : str_format("'%s'", str_replace(text, "'", "'\\''"));
}

char *text_pwsh_word(const char *text)
{
    /* PowerShell also treats curly single quotes as quotes. */
    static const char *const QUOTES[] = {"'", "\u2018", "\u2019", "\u201a", "\u201b"};
    for (size_t i = 0; i < COUNT(QUOTES); i++)
        text = str_replace(text, QUOTES[i], str_format("%s%s", QUOTES[i], QUOTES[i]));
    return str_format("'%s'", text);
}

char *text_command(const struct strings *words, bool pwsh)
{
    struct strings typed = {0};
    LIST_EACH (const char, word, words) {
        const char *posix = text_shell_word(word);
        list_add(&typed,
                 pwsh && (*posix == '\'' || strpbrk(word, ",@")) ? text_pwsh_word(word) : posix);
    }
    return str_join(&typed, " ");
}

char *text_size(uint64_t bytes)
{
    if (bytes < 1000000)
        return str_format("%.0f kB", (double)bytes / 1e3);
    if (bytes >= 1000000000)
        return str_format("%.1f GB", (double)bytes / 1e9);
    return str_format("%.*f MB", bytes < 10000000, (double)bytes / 1e6);
}
