#include "guest/layer/cache/includes.h"

#include "guest/layer/cache/system_files.h"
#include "guest/layer/compiler/options.h"

#include <stdlib.h>
#include <string.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
#define BLANKS " \t\f\v"

enum { MOST_FILES = 2000, DEEPEST = 100, MOST_PIECES = 4, LARGEST_FILE = 1 << 26 };

#define TIME_DOUBT "it uses the date or the time"
#define SEARCH_DOUBT "it asks whether a file exists"
#define OPTION_DOUBT "it has an option that is not known to be safe"

/* The values of these words depend on more than the source's text. */
static const struct {
    const char *word, *doubt;
} UNSTABLE[UNSTABLE_WORDS] = {
    {"__DATE__", TIME_DOUBT},      {"__TIME__", TIME_DOUBT},
    {"__TIMESTAMP__", TIME_DOUBT}, {"__has_include", SEARCH_DOUBT},
    {"__has_embed", SEARCH_DOUBT}, {"incbin", "its assembly reads a file"},
};

/* Options that neither read nor write a file: first whole options, and then prefixes. */
#define PLAIN_OPTIONS "-w -g -O -O0 -O1 -O2 -O3 -create-library -enable-link-options"
static const char *const PLAIN_STARTS[] = {"-cl-",    "-W",    "-ftarget-", "-ze-",
                                           "-gline-", "-fno-", "-spir-std="};

/* Clang searches these too, unless a runtime tells it not to. */
static const char *const SYSTEM_FOLDERS[] = {"/usr/local/include", "/usr/include"};
/* A runtime may include these by name. */
static const char *const USUAL_HEADERS[] = {"opencl-c.h", "opencl-c-base.h"};

enum search { SEARCH_QUOTED, SEARCH_ANGLED, SEARCH_NEXT };

struct seen {
    struct node node;
    size_t number;
};

static void doubt(struct includes *includes, const char *reason)
{
    if (!includes->doubt)
        includes->doubt = reason;
}

/* The text with one kind of line end, and with its continued lines joined. */
static char *joined(const char *text)
{
    char *copy = zeroed(strlen(text) + 1), *to = copy;
    for (const char *at = text; *at;) {
        const char *end = *at == '\\' ? at + 1 + strspn(at + 1, BLANKS) : at;
        if (*end != '\r' && *end != '\n') {
            *to++ = *at++;
            continue;
        }
        if (end == at)
            *to++ = '\n';
        at = end + 1 + (end[1] == '\r' + '\n' - *end);
    }
    return copy;
}

static void note_name(struct includes *includes, const char *name, size_t length)
{
    for (size_t i = 0; i < UNSTABLE_WORDS; i++) {
        const char *word = UNSTABLE[i].word;
        for (const char *at = word; (at = strchr(at, *name)); at++) {
            /* The last piece may go on, as in __has_include_next. */
            size_t rest = strlen(at), used = length < rest ? length : rest;
            if (memcmp(at, name, used) == 0 && (used == length || text_starts(name + used, "_n")))
                includes->pieces[i][at - word] |= 1U << used;
        }
    }
}

static void note_names(struct includes *includes, const char *text)
{
    includes->pastes |= strstr(text, "##") || strstr(text, "%:%:");
    for (size_t length; *(text += strcspn(text, LETTERS)); text += length)
        note_name(includes, text, length = strspn(text, LETTERS));
}

/* With ##, a macro can paste a word together from names anywhere in the source. We allow at most
 * MOST_PIECES names, since otherwise single letters would spell the word in most long sources. */
static bool may_have_word(const struct includes *includes, size_t index)
{
    const char *word = UNSTABLE[index].word;
    const uint32_t *pieces = includes->pieces[index];
    uint32_t reached = *pieces;
    for (size_t count = 1; includes->pastes && *word == '_' && count < MOST_PIECES; count++)
        for (size_t at = strlen(word) - 1; at; at--)
            reached |= reached >> at & 1 ? pieces[at] << at : 0;
    return reached >> strlen(word) & 1;
}

static const char *skip_blanks(const char *at)
{
    for (const char *end; text_starts(at += strspn(at, BLANKS), "/*"); at = end + 2)
        if (!(end = strstr(at + 2, "*/")))
            break;
    return at;
}

/* Only blanks and comments may come before a directive on its line. A non-ASCII byte is allowed
 * too, since it may be the end of a Unicode space or of a byte order mark. */
static bool may_start_directive(const char *text, const char *at)
{
    while (at > text && strchr(BLANKS, at[-1]))
        at--;
    return at == text || at[-1] == '\n' || at[-1] & 0x80 ||
           (at - text >= 2 && text_starts(at - 2, "*/"));
}

static char *folder_of(const char *path)
{
    const char *end = path + strlen(path);
    while (end > path && !strchr("/\\", end[-1]))
        end--;
    return end > path ? text_copy(path, (size_t)(end - path)) : text_copy(".", 1);
}

static void add_text(struct includes *includes, const char *text, const char *folder, int depth);

/* Numbers the files as they are first seen. Returns 0 for a new file, and otherwise its number.
 * Headers that include each other through `..` have endlessly many paths, so a folder is identified
 * by its real path. */
static size_t number_of(struct includes *includes, const char *path, const char *folder)
{
    struct text identity = {0};
    char *real = system_real_path(folder);
    text_add(&identity, "%s/%s", real ? real : folder,
             text_starts(path, folder) ? path + strlen(folder) : path);
    uintptr_t key = table_key(identity.data, identity.size);
    struct seen *seen = table_find(&includes->seen, key);
    free(identity.data), free(real);
    if (seen)
        return seen->number;
    seen = zeroed(sizeof *seen);
    seen->number = ++includes->files;
    table_add(&includes->seen, &seen->node, key);
    return 0;
}

/* Hashes a file and what it includes. Returns whether the file exists. */
static bool add_file(struct includes *includes, const char *path, int depth)
{
    struct text content = {0};
    uint64_t size = 0;
    char *folder = folder_of(path);
    enum file_state state = system_read_file(path, 0, &content, &size);
    size_t number = state == FILE_IS_READ ? number_of(includes, path, folder) : 0;
    bool is_new = state == FILE_IS_READ && !number;
    hash_number(includes->hash, state);
    hash_number(includes->hash, number);
    if (depth > DEEPEST || includes->files > MOST_FILES || size > LARGEST_FILE)
        doubt(includes, "it includes too much");
    else if (state == FILE_IS_UNREADABLE ||
             (is_new && (system_read_file(path, LARGEST_FILE, &content, &size) != FILE_IS_READ ||
                         strlen(content.data) != content.size)))
        doubt(includes, "a header cannot be read as text");
    else if (is_new) {
        hash_field(includes->hash, content.data, content.size);
        add_text(includes, content.data, folder, depth + 1);
    }
    free(content.data), free(folder);
    return state == FILE_IS_READ;
}

static bool add_file_in(struct includes *includes, const char *folder, const char *name, int depth)
{
    struct text path = {0};
    text_add(&path, "%s/%s", folder, name);
    bool exists = !includes->doubt && add_file(includes, path.data, depth);
    free(path.data);
    return exists;
}

/* Runtimes differ in the order of their search, but the system's folders come last in all. */
static void add_header(struct includes *includes, const char *name, enum search search,
                       const char *folder, int depth)
{
    const struct text *folders = &includes->folders;
    /* The name as it stands: relative to the current folder, or absolute. */
    add_file(includes, name, depth);
    bool is_found = add_file_in(includes, folder, name, depth) && search == SEARCH_QUOTED;
    for (size_t at = 0; at < folders->size; at += strlen(folders->data + at) + 1)
        is_found |= add_file_in(includes, folders->data + at, name, depth) && search != SEARCH_NEXT;
    for (size_t i = 0; !is_found && i < COUNT(SYSTEM_FOLDERS); i++)
        add_file_in(includes, SYSTEM_FOLDERS[i], name, depth);
}

/* `at` points just after the directive's # or %:. */
static void add_directive(struct includes *includes, const char *at, const char *folder, int depth)
{
    char word[LONGEST_WORD] = "";
    size_t length = strspn(at = skip_blanks(at), LETTERS);
    memcpy(word, at, length < sizeof word ? length : 0);
    if (!length && (*at & 0x80 || *at == '\\'))
        doubt(includes, "a directive is not in ASCII");
    if (!text_has_word("include include_next import embed __include_macros", word))
        return;
    at = skip_blanks(at + length);
    length = *at == '"' ? strcspn(at + 1, "\"\n") : *at == '<' ? strcspn(at + 1, ">\n") : 0;
    if (length ? at[length] == '\\' : strspn(at, LETTERS "$\\") || *at & 0x80)
        doubt(includes, "a macro names a header");
    if (!length)
        return;
    char *name = text_copy(at + 1, length);
    add_header(includes, name,
               strstr(word, "next") ? SEARCH_NEXT
               : *at == '"'         ? SEARCH_QUOTED
                                    : SEARCH_ANGLED,
               folder, depth);
    free(name);
}

static void add_text(struct includes *includes, const char *text, const char *folder, int depth)
{
    char *lines = joined(text);
    if (strstr(text, "?\?=") || strstr(text, "?\?/"))
        doubt(includes, "it has a trigraph");
    if (strstr(lines, "GCC dependency") || strstr(lines, "clang dependency"))
        doubt(includes, SEARCH_DOUBT);
    note_names(includes, lines);
    for (const char *at = lines; !includes->doubt && (at = strpbrk(at, "#%")); at++)
        if ((*at == '#' || at[1] == ':') && may_start_directive(lines, at))
            add_directive(includes, at + (*at == '#' ? 1 : 2), folder, depth);
    free(lines);
}

/* Runtimes differ in whether they strip quotes from a folder's name, so both forms are searched. */
static void add_folder(struct includes *includes, const char *folder)
{
    if (strchr(folder, '\'') || strchr("=$-", *folder))
        doubt(includes, OPTION_DOUBT);
    text_add_bytes(&includes->folders, folder, strlen(folder) + 1);
    if (!strchr(folder, '"'))
        return;
    do
        text_add_bytes(&includes->folders, folder, *folder != '"');
    while (*folder++);
}

static bool is_plain(const char *option)
{
    for (size_t i = 0; i < COUNT(PLAIN_STARTS); i++)
        if (text_starts(option, PLAIN_STARTS[i]))
            return !strpbrk(option, "/\\\"'") && !strstr(option, "dump") &&
                   !text_starts(option, "-Wp,");
    return text_has_word(PLAIN_OPTIONS, option);
}

/* Returns a copy of the next word, or of "" at the end. */
static char *take_word(const char **rest)
{
    const char *start = *rest + strspn(*rest, OPTION_SPACES);
    *rest = options_end_of_word(start);
    return text_copy(start, (size_t)(*rest - start));
}

/* Some runtimes split a word at spaces even between quotes, and could then find an option in it. */
static bool may_hide_option(const char *word)
{
    for (const char *at = word; (at = strpbrk(at, OPTION_SPACES)); at++)
        if (at[1] == '@' || (at[1] == '-' && at[2] > '9'))
            return true;
    return false;
}

void includes_add_options(struct includes *includes, const char *options)
{
    for (const char *rest = options; rest[strspn(rest, OPTION_SPACES)];) {
        char *option = take_word(&rest);
        bool has_value = *option == '-' && option[1] && strchr("DUI", option[1]);
        char *apart = has_value && !option[2] ? take_word(&rest) : NULL;
        const char *value = apart ? apart : has_value ? option + 2 : option;
        if (may_hide_option(value) || (!has_value && !is_plain(option)))
            doubt(includes, OPTION_DOUBT);
        else if (has_value && option[1] == 'I')
            add_folder(includes, value);
        else if (has_value)
            note_names(includes, value);
        free(option), free(apart);
    }
}

void includes_add_source(struct includes *includes, const char *source, const char *name)
{
    char *folder = folder_of(name ? name : "");
    for (size_t i = 0; !name && i < COUNT(USUAL_HEADERS); i++)
        add_header(includes, USUAL_HEADERS[i], SEARCH_ANGLED, folder, 0);
    add_text(includes, source, folder, 0);
    free(folder);
}

void includes_finish(struct includes *includes)
{
    for (size_t i = 0; i < UNSTABLE_WORDS; i++)
        if (may_have_word(includes, i))
            doubt(includes, UNSTABLE[i].doubt);
    table_clear(&includes->seen, free);
    free(includes->folders.data);
}
