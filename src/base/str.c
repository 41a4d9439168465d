#include "base/str.h"

#include "base/map.h"

#include <ctype.h>
#include <string.h>

char *str_format(const char *format, ...)
{
    struct buf text = {0};
    va_list args;
    va_start(args, format);
    buf_addv(&text, format, args);
    va_end(args);
    return buf_finish(&text);
}

char *str_slice(const char *text, size_t length)
{
    return memcpy(mem_array(length + 1, 1), text, length);
}

char *str_before(const char *text, const char *stops)
{
    return str_slice(text, strcspn(text, stops));
}

char *str_copy(const char *text)
{
    return str_slice(text, strlen(text));
}

char *str_trim(const char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    size_t length = strlen(text);
    while (length && isspace((unsigned char)text[length - 1]))
        length--;
    return str_slice(text, length);
}

char *str_lower(const char *text)
{
    char *lower = str_copy(text);
    for (char *c = lower; *c; c++)
        if (*c >= 'A' && *c <= 'Z')
            *c += 'a' - 'A';
    return lower;
}

char *str_upper(const char *text)
{
    char *copy = str_copy(text);
    for (char *c = copy; *c; c++)
        *c = (char)toupper((unsigned char)*c);
    return copy;
}

char *str_replace(const char *text, const char *old, const char *with)
{
    struct buf out = {0};
    for (const char *at; (at = strstr(text, old)); text = at + strlen(old)) {
        buf_add(&out, text, (size_t)(at - text));
        buf_adds(&out, with);
    }
    buf_adds(&out, text);
    return buf_finish(&out);
}

bool str_equal(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool str_starts(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool str_ends(const char *text, const char *suffix)
{
    size_t length = strlen(text), tail = strlen(suffix);
    return length >= tail && strcmp(text + length - tail, suffix) == 0;
}

bool str_glob(const char *pattern, const char *text)
{
    for (; *pattern != '*'; pattern++, text++) {
        if (*pattern != *text)
            return false;
        if (!*pattern)
            return true;
    }
    size_t stars = strspn(pattern, "*");
    for (;; text++) {
        if (str_glob(pattern + stars, text))
            return true;
        if (!*text || (*text == '/' && stars == 1))
            return false;
    }
}

bool str_glob_any(const struct strings *patterns, const char *text)
{
    LIST_EACH (const char, pattern, patterns)
        if (text && str_glob(pattern, text))
            return true;
    return false;
}

struct strings str_split(const char *text, const char *separators)
{
    struct strings pieces = {0};
    while (text && *(text += strspn(text, separators))) {
        size_t length = strcspn(text, separators);
        list_add(&pieces, str_slice(text, length));
        text += length;
    }
    return pieces;
}

char *str_join(const struct strings *texts, const char *separator)
{
    struct buf out = {0};
    for (size_t i = 0; i < texts->count; i++)
        buf_addf(&out, "%s%s", i ? separator : "", texts->items[i]);
    return buf_finish(&out);
}

bool str_listed(const struct strings *texts, const char *text)
{
    LIST_EACH (const char, item, texts)
        if (str_equal(item, text))
            return true;
    return false;
}

void str_list_once(struct strings *texts, const char *text)
{
    if (!str_listed(texts, text))
        list_add(texts, text);
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

struct strings str_unique(const struct strings *texts)
{
    struct strings unique = {0};
    struct map seen = {0};
    LIST_EACH (const char, text, texts)
        if (map_add(&seen, text, text))
            list_add(&unique, text);
    return unique;
}

bool str_is_variable_name(const char *text)
{
    static const char ALLOWED[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_0123456789";
    return *text && !strspn(text, "0123456789") && !text[strspn(text, ALLOWED)];
}

struct strings str_union(const struct strings *first, const struct strings *second)
{
    struct strings both = {0};
    list_extend(&both, first);
    list_extend(&both, second);
    return str_unique(&both);
}

void str_sort(struct strings *texts)
{
    list_sort(texts, by_text);
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Insertions, deletions, changes and swaps of neighbours each count as one. */
size_t str_distance(const char *a, const char *b)
{
    size_t rows = strlen(a) + 1, width = strlen(b) + 1;
    size_t *cost = mem_array(rows * width, sizeof *cost);
    for (size_t i = 0; i < rows; i++) {
        for (size_t j = 0; j < width; j++) {
            size_t at = i * width + j;
            if (!i || !j) {
                cost[at] = i + j;
                continue;
            }
            cost[at] = smaller(smaller(cost[at - 1], cost[at - width]) + 1,
                               cost[at - width - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[at] = smaller(cost[at], cost[at - 2 * width - 2] + 1);
        }
    }
    return cost[rows * width - 1];
}

const char *str_suggest(const char *word, const struct strings *choices)
{
    const char *lower = str_lower(word), *best = NULL;
    size_t length = strlen(word), limit = length > 4 ? 3 : 2;
    if (length > 64)
        return "";
    LIST_EACH (const char, choice, choices) {
        size_t distance = length > 2 && str_starts(choice, lower) ? 1 : str_distance(lower, choice);
        if (distance < limit) {
            limit = distance;
            best = choice;
        }
    }
    return best ? str_format("; did you mean '%s'?", best) : "";
}

/* A letter ranks below the end of a component, which makes pre-releases come first. */
static int letter_rank(char c)
{
    return isalpha((unsigned char)c) ? c : 256;
}

int version_compare(const char *a, const char *b)
{
    while (*a || *b) {
        if (letter_rank(*a) != letter_rank(*b))
            return letter_rank(*a) - letter_rank(*b);
        if (isalpha((unsigned char)*a)) {
            a++, b++;
            continue;
        }
        unsigned long long x = 0, y = 0;
        for (; isdigit((unsigned char)*a); a++)
            x = x * 10 + (unsigned)(*a - '0');
        for (; isdigit((unsigned char)*b); b++)
            y = y * 10 + (unsigned)(*b - '0');
        if (x != y)
            return x < y ? -1 : 1;
        a += *a && !isalnum((unsigned char)*a);
        b += *b && !isalnum((unsigned char)*b);
    }
    return 0;
}

bool version_extends(const char *version, const char *prefix)
{
    return str_starts(version, prefix) && strchr(".", version[strlen(prefix)]);
}

const char *bytes_find(const void *data, size_t size, const char *bytes, size_t length)
{
    for (const char *at = data; size >= length && size; at++, size--) {
        const char *next = memchr(at, *bytes, size - length + 1);
        if (!next || memcmp(next, bytes, length) == 0)
            return next;
        size -= (size_t)(next - at);
        at = next;
    }
    return NULL;
}
