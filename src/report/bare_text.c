#include "report/bare_text.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_DELIMITER = 16, LONGEST_PLACEHOLDER = 100, MOST_GUESSES = 2000 };

static bool is_among(char c, const char *set)
{
    return c && strchr(set, c);
}

struct reader {
    const char *at;
    char closer[LONGEST_DELIMITER + 3]; /* the delimiter that ends the current raw string, or "" */
};

static char read_escape(struct reader *reader)
{
    reader->at += strspn(reader->at, "\\");
    if (str_starts(reader->at, "\n") || str_starts(reader->at, "\r\n")) {
        reader->at = strchr(reader->at, '\n') + 1;
        return *BARE_JOINT;
    }
    if (is_among(*reader->at, "nrt") && *reader->at++ == 'n')
        return *BARE_ESCAPED;
    return ' ';
}

/* The length of what opens or closes a triple-quoted or raw string, or 0. */
static size_t read_wall(struct reader *reader)
{
    const char *at = reader->at;
    size_t length = 0;
    if ((*at == '"' || *at == '\'') && at[1] == *at && at[2] == *at)
        return 3;
    if (*at == ')' && *reader->closer && str_starts(at, reader->closer)) {
        length = strlen(reader->closer);
        *reader->closer = '\0';
    } else if (*at == 'R' && at[1] == '"' && !*reader->closer) {
        size_t name = strcspn(at + 2, "() \"\\\n");
        if (name > LONGEST_DELIMITER || at[2 + name] != '(')
            return 0;
        reader->closer[0] = ')';
        memcpy(reader->closer + 1, at + 2, name);
        memcpy(reader->closer + 1 + name, "\"", 2);
        length = name + 3;
    }
    return length;
}

/* Returns the next character or mark, or a space for something that is left out. */
static char read_next(struct reader *reader)
{
    if (*reader->at == '\\')
        return read_escape(reader);
    size_t wall = read_wall(reader);
    if (wall) {
        reader->at += wall;
        return *BARE_WALL;
    }
    char c = *reader->at++;
    if (c == '"' || c == '\'' || c == '`')
        return *BARE_QUOTE;
    if ((unsigned char)c < ' ' && c != '\n')
        return ' ';
    return c;
}

static void add_line(struct bare_file *file, struct bare_line line)
{
    size_t length = (size_t)(line.end - line.start);
    line.has_quote = memchr(line.start, *BARE_QUOTE, length);
    line.has_wall = memchr(line.start, *BARE_WALL, length);
    if (strspn(line.start, BARE_QUOTE BARE_PUNCTUATION) >= length)
        return;
    if (!(file->count & (file->count - 1)))
        file->lines = mem_resize(file->lines, (2 * file->count + 1) * sizeof line);
    file->lines[file->count++] = line;
}

struct bare_file bare_file_make(const char *data, size_t size)
{
    struct bare_file file = {0};
    struct reader reader = {.at = str_starts(data, "\xef\xbb\xbf") ? data + 3 : data};
    /* Reserve the whole size now. The result is never longer, so pointers into it stay valid. */
    buf_add(&file.text, data, size);
    char *out = file.text.data;
    struct bare_line line = {out, .number = 1};
    while (*reader.at) {
        char c = read_next(&reader);
        if (c == '\n' && out > line.start && out[-1] == *BARE_QUOTE)
            c = *BARE_JOINT;
        if (c != ' ')
            *out++ = c;
        if (c != '\n' && c != *BARE_JOINT && c != *BARE_ESCAPED)
            continue;
        line.end = out - 1;
        add_line(&file, line);
        line = (struct bare_line){out, .number = line.number + (c != *BARE_ESCAPED)};
    }
    *out = '\0';
    line.end = out;
    add_line(&file, line);
    return file;
}

void bare_file_release(struct bare_file *file)
{
    buf_release(&file->text);
    free(file->lines);
}

const char *bare_source(const char *line)
{
    struct reader reader = {.at = str_starts(line, "\xef\xbb\xbf") ? line + 3 : line};
    char *text = str_copy(line), *out = text;
    while (*reader.at) {
        char c = read_next(&reader);
        if (!is_among(c, " " BARE_QUOTE BARE_WALL))
            *out++ = c;
    }
    *out = '\0';
    return text;
}

/* The length up to and including the first `end`. 0 if one of `stops` or a line's end comes
 * first. */
static size_t length_until(const char *at, size_t from, const char *end, const char *stops)
{
    for (size_t i = from; i < LONGEST_PLACEHOLDER && at[i]; i++) {
        if (str_starts(at + i, end))
            return i + strlen(end);
        if (is_among(at[i], stops) || is_among(at[i], BARE_ENDS))
            break;
    }
    return 0;
}

size_t bare_placeholder(const char *at)
{
    size_t length = 0;
    switch (*at) {
    case '$':
        length = strspn(at + 1, NAME_LETTERS);
        return at[1] == '{' ? length_until(at, 2, "}", "") : length + !!length;
    case '%':
        length = at[1] == '(' ? length_until(at, 2, ")", "(") : 1 + strspn(at + 1, "lz.0123456789");
        return length && is_among(at[length], "sdiufgr") ? length + 1 : 0;
    case '{':
        return at[1] == '{' ? length_until(at, 2, "}}", ";,{") : length_until(at, 1, "}", ";,{");
    case '@':
        return length_until(at, 1, "@", ";");
    default:
        /* A concatenation such as `" + name + "` is a placeholder too. */
        if (!is_among(*at, BARE_QUOTE BARE_WALL) || !is_among(at[1], "+<"))
            return 0;
        for (length = 2; length < LONGEST_PLACEHOLDER && at[length]; length++)
            if (at[length] == *at || is_among(at[length], BARE_ENDS))
                return at[length] == *at && at[length - 1] == at[1] ? length + 1 : 0;
        return 0;
    }
}

/* A trailing comment counts as the line's end, since a generator may have dropped it. */
static bool is_lines_end(const char *at)
{
    return !*at || is_among(*at, BARE_ENDS BARE_QUOTE BARE_WALL) || str_starts(at, "//") ||
           str_starts(at, "/*");
}

struct matching {
    const char *source;
    unsigned guesses;
    size_t best;
};

static void match_from(struct matching *matching, const char *at, const char *rest, size_t literal);

/* Tries reading `at` as a template's placeholder, or as an escape such as `{{`. */
static void guess(struct matching *matching, const char *at, const char *rest, size_t literal)
{
    size_t length = bare_placeholder(at);
    if (*at == *rest && at[1] == *at && is_among(*at, "{}%$") && matching->guesses++ < MOST_GUESSES)
        match_from(matching, at + 2, rest + 1, literal + 1);
    for (const char *end = rest; length && matching->guesses++ < MOST_GUESSES; end++) {
        match_from(matching, at + length, end, literal);
        if (!*end)
            break;
    }
}

static void match_from(struct matching *matching, const char *at, const char *rest, size_t literal)
{
    for (;; at++) {
        if (!*rest && is_lines_end(at) && literal > matching->best)
            matching->best = literal;
        guess(matching, at, rest, literal);
        /* Follow a statement into the next line, but do not join whole statements: the match would
         * then point at the first of them, which may be the wrong one. */
        bool goes_on = *at == *BARE_JOINT && rest > matching->source && !is_among(rest[-1], ";{}");
        if (*rest && *at == *rest)
            rest++, literal++;
        else if (!*rest || !(goes_on || *at == *BARE_QUOTE || *at == *BARE_WALL))
            return;
    }
}

size_t bare_match(const char *at, const char *source)
{
    if (*at != *source && !is_among(*at, "$%{@"))
        return 0;
    struct matching matching = {.source = source};
    match_from(&matching, at, source, 0);
    return matching.best && 2 * matching.best >= strlen(source) ? matching.best : 0;
}
