#include "base/markdown.h"

#include "base/text.h"

#include <string.h>

char *markdown_text(const char *text)
{
    struct buf out = {0};
    for (const char *c = text_inert(text_redact(text)); *c; c++) {
        if (strchr("<>&", *c))
            buf_adds(&out, *c == '<' ? "&lt;" : *c == '>' ? "&gt;" : "&amp;");
        else
            buf_addf(&out, "%s%c", strchr("\\`*_[]|~#!$", *c) ? "\\" : "", *c);
    }
    return buf_finish(&out);
}

char *markdown_block(const char *text)
{
    const char *fence = "```";
    text = text_inert_lines(text_redact(text));
    while (strstr(text, fence))
        fence = str_format("%s%s", fence, fence);
    return str_format("%stext\n%s\n%s\n", fence, text, fence);
}

char *markdown_row(const char *const *cells, size_t count)
{
    struct buf out = {0};
    for (size_t i = 0; i < count; i++)
        buf_addf(&out, "| %s ", markdown_text(cells[i]));
    buf_adds(&out, "|\n");
    return buf_finish(&out);
}

char *markdown_header(const char *const *cells, size_t count)
{
    struct buf out = {0};
    buf_adds(&out, markdown_row(cells, count));
    for (size_t i = 0; i < count; i++)
        buf_adds(&out, "|---");
    buf_adds(&out, "|\n");
    return buf_finish(&out);
}
