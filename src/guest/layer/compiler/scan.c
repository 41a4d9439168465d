#include "guest/layer/compiler/scan.h"

#include "guest/layer/compiler/options.h"

#include <stdlib.h>
#include <string.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
#define SPACES " \t\r\n"
#define TYPES "void char uchar short ushort int uint long ulong half float double"

enum { MOST_FILES = 500, SHORTEST_STEM = 4, WORD_IS_FILE = 32 };

struct word {
    struct node node;
    unsigned flags;
};

static unsigned flags_of(const struct scan *scan, const char *text, size_t length)
{
    const struct word *word = table_find(&scan->words, table_key(text, length));
    return word ? word->flags : 0;
}

static void note(struct scan *scan, const char *text, size_t length, unsigned flags)
{
    uintptr_t key = table_key(text, length);
    struct word *word = table_find(&scan->words, key);
    if (!word) {
        word = zeroed(sizeof *word);
        table_add(&scan->words, &word->node, key);
    }
    word->flags |= flags;
}

static void scan_text(struct scan *scan, const char *text, const char *folder, const char *options);

static void scan_file(struct scan *scan, const char *folder, const char *name, int length,
                      const char *options)
{
    struct text path = {0}, content = {0};
    text_add(&path, "%s%s%.*s", *name == '/' ? "" : folder, *name == '/' ? "" : "/", length, name);
    if (!(flags_of(scan, path.data, path.size) & WORD_IS_FILE) && !scan->is_partial &&
        text_add_file(&content, path.data)) {
        note(scan, path.data, path.size, WORD_IS_FILE);
        if (scan->paths)
            text_add_bytes(scan->paths, path.data, path.size + 1);
        scan->is_partial = ++scan->files > MOST_FILES;
        *strrchr(path.data, '/') = '\0';
        scan_text(scan, content.data, path.data, options);
    }
    free(path.data), free(content.data);
}

/* Scans every file that the directive could refer to. If there is none, the compiler will find none
 * either. */
static void scan_include(struct scan *scan, const char *at, const char *folder, const char *options)
{
    struct text given = {0};
    at += strspn(at, " \t");
    if (*at != '"' && *at != '<') {
        scan->is_partial = true;
        return;
    }
    int length = (int)strcspn(++at, "\">\n");
    scan_file(scan, folder, at, length, options);
    scan_file(scan, ".", at, length, options);
    for (const char *rest = options; options_next(&rest, "-I", true, &given);)
        scan_file(scan, given.data, at, length, options);
    free(given.data);
}

/* If a comment or a literal starts at `at`, returns its end. Otherwise returns `at`. */
static const char *skip_quoted(const char *at)
{
    const char *end = at + 1;
    if (text_starts(at, "//"))
        return at + strcspn(at, "\n");
    if (text_starts(at, "/*"))
        return (end = strstr(at + 2, "*/")) ? end + 2 : strchr(at, '\0');
    if (*at != '"' && *at != '\'')
        return at;
    while (*end && *end != *at && *end != '\n')
        end += *end == '\\' && end[1] ? 2 : 1;
    return end + (*end == *at);
}

/* Matches by prefix, since projects also use macros such as GLOBAL_MEM for address spaces. */
static bool names_address_space(const char *word)
{
    static const char *const SPACE_NAMES[] = {"global", "local", "constant", "private",
                                              "GLOBAL", "LOCAL", "CONSTANT", "PRIVATE"};
    for (size_t i = 0; i < COUNT(SPACE_NAMES); i++)
        if (text_starts(word + strspn(word, "_"), SPACE_NAMES[i]))
            return true;
    return false;
}

/* What the scan remembers of the text so far, in order to guess at declarations. */
struct place {
    int depth;                    /* in braces and parentheses */
    bool in_directive, has_space; /* a word since the last punctuation named an address space */
    bool in_typedef;
    bool may_be_kernel; /* this declaration has a word that may stand for `kernel` */
    char previous[LONGEST_WORD];
};

static void guess_declaration(struct scan *scan, struct place *place, const char *word,
                              const char *after)
{
    char type[LONGEST_WORD] = "";
    memcpy(type, word, strcspn(word, "0123456789"));
    bool is_cast = *after == '*' && after[1 + strspn(after + 1, SPACES)] == ')';
    if (*after == '*' && !place->has_space && (is_cast || text_has_word(TYPES, type)))
        scan->has_bare_pointer = true;
    if (!place->depth && !place->in_directive && text_has_word("global __global", word))
        scan->has_global_variable = true;
    scan->has_sub_groups |= strstr(word, "sub_group") != NULL;
    place->has_space |= names_address_space(word);
    if (place->depth || place->in_directive)
        return;
    bool is_kernel = place->may_be_kernel && strcmp(place->previous, "void") == 0;
    if (place->in_typedef ? *after == ';' : *after == '(' && !is_kernel)
        note(scan, word, strlen(word), WORD_DECLARED);
    place->in_typedef |= strcmp(word, "typedef") == 0;
    place->may_be_kernel |= !text_has_word("void static inline __inline", word);
}

/* An empty asm statement means the same on every device, so it does not count as a use of `asm`. */
static bool is_empty_assembly(const char *word, const char *after)
{
    return strstr(word, "asm") && text_starts(after + strspn(after, LETTERS SPACES "("), "\"\"");
}

static void scan_text(struct scan *scan, const char *text, const char *folder, const char *options)
{
    struct place place = {0};
    const uintptr_t parts[] = {scan->digest, table_key(text, strlen(text))};
    scan->digest = table_key(parts, sizeof parts);
    for (const char *at = text, *end; *at; at = end) {
        if ((end = skip_quoted(at)) != at)
            continue;
        size_t length = strspn(at, LETTERS);
        end = at + (length ? length : 1);
        if (!length) {
            place.in_directive = *at == '#' || (place.in_directive && *at != '\n');
            end += *at == '\\' ? strspn(end, "\r\n") : 0;
            place.depth += place.in_directive ? 0 : !!strchr("({", *at) - !!strchr(")}", *at);
            place.has_space &= !strchr("(),;{}=", *at);
            place.in_typedef &= place.depth || *at != ';';
            place.may_be_kernel &= place.depth || !strchr(";}", *at);
            continue;
        }
        char word[LONGEST_WORD] = "";
        const char *after = end + strspn(end, SPACES);
        memcpy(word, at, length < sizeof word ? length : sizeof word - 1);
        bool is_tested =
            place.in_directive && text_has_word("ifdef ifndef defined", place.previous);
        if (!is_empty_assembly(word, after))
            note(scan, at, length,
                 (is_tested ? WORD_TESTED : WORD_USED) |
                     (text_starts(after, "##") ? WORD_PASTED : 0));
        if (place.in_directive && strcmp(word, "include") == 0)
            scan_include(scan, end, folder, options);
        guess_declaration(scan, &place, word, after);
        memcpy(place.previous, word, sizeof word);
    }
}

void scan_source(struct scan *scan, const char *source, const char *options)
{
    scan_text(scan, source, ".", options);
}

void scan_options(struct scan *scan, const char *options)
{
    struct text value = {0};
    for (const char *rest = options; options_next(&rest, "-D", true, &value);) {
        size_t length = strspn(value.data, LETTERS);
        note(scan, value.data, length, WORD_GIVEN);
        scan_text(scan, value.data + length, ".", "");
    }
    free(value.data);
}

void scan_release(struct scan *scan)
{
    table_clear(&scan->words, free);
}

unsigned scan_word(const struct scan *scan, const char *word)
{
    return flags_of(scan, word, strlen(word));
}

bool scan_may_use(const struct scan *scan, const char *word)
{
    for (size_t length = SHORTEST_STEM; length < strlen(word); length++)
        if (flags_of(scan, word, length) & WORD_PASTED)
            return true;
    return scan->is_partial || (scan_word(scan, word) & WORD_USED);
}
