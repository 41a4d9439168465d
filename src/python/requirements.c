#include "python/requirements.h"

#include "base/buf.h"
#include "os/fs.h"

#include <string.h>

#define BLANKS " \t"
#define SIGNS "<>=!~"

static const char *past_quotes(const char *at)
{
    const char *end = strchr(at + 1, *at);
    return end ? end + 1 : at + strlen(at);
}

/* Skips an environment marker, which is a series of comparisons joined by `and` and `or`. */
static const char *past_marker(const char *at)
{
    int operands = 0, depth = 0;
    for (const char *end = at;; end = at) {
        at += strspn(at, BLANKS);
        size_t length = strcspn(at, BLANKS SIGNS ",()'\"");
        const char *word = str_slice(at, length);
        bool joins = str_equal(word, "and") || str_equal(word, "or");
        if (!*at || *at == ',' || (operands == 2 && !depth && !joins))
            return end;
        depth += (*at == '(') - (*at == ')');
        if (joins)
            operands = 0;
        else if (strchr("'\"", *at) ||
                 (length && !str_equal(word, "in") && !str_equal(word, "not")))
            operands++;
        at = strchr("'\"", *at) ? past_quotes(at) : at + (length ? length : 1);
    }
}

/* Copies one requirement to `word`. It continues past a space or a comma that is inside brackets,
 * or next to a comparison sign or an `@`. */
static const char *past_requirement(const char *at, struct buf *word)
{
    for (int depth = 0; *at && *at != ';';) {
        size_t gap = strspn(at, BLANKS ",");
        const char *so_far = word->size ? word->data : "", *next = at + gap;
        bool is_literal = strstr(so_far, "://") || *so_far == '-';
        if (!gap || (is_literal && *at == ',' && *next && gap == 1)) {
            depth += (*at == '[' || *at == '(') - (*at == ']' || *at == ')');
            buf_add(word, at++, 1);
            continue;
        }
        bool after_sign = word->size && strchr(SIGNS "@", so_far[word->size - 1]);
        if (!*next ||
            !(depth > 0 || after_sign || (strchr(SIGNS "@;[(", *next) && !str_starts(next, "~/"))))
            break;
        /* Two bounds need a comma between them, even if the user gave a space. */
        bool comma = depth > 0 ? memchr(at, ',', gap) != NULL
                               : !after_sign && strchr(SIGNS, *next) && strpbrk(so_far, "<>=");
        buf_adds(word, comma ? ","
                       : *next == '@' || str_ends(so_far, "@") || (*next == ';' && is_literal)
                           ? " "
                           : "");
        at = next;
    }
    const char *end = *at == ';' ? past_marker(at + 1) : at;
    buf_add(word, at, (size_t)(end - at));
    return end;
}

static bool takes_list(const struct strings *words)
{
    return words->count && str_glob("--*-binary", words->items[words->count - 1]);
}

static void split_line(const char *line, struct strings *words)
{
    for (const char *at = line; *(at += strspn(at, BLANKS ",")) && *at != '#';) {
        struct buf word = {0};
        const char *start = at;
        if (strchr("'\"", *at)) {
            at = past_quotes(at);
            buf_add(&word, start + 1,
                    (size_t)(at - start) - 1 - (at - start > 1 && at[-1] == *start));
        } else if (takes_list(words)) {
            at += strcspn(at, BLANKS);
            buf_add(&word, start, (size_t)(at - start));
        } else {
            at = past_requirement(at, &word);
        }
        list_add(words, buf_finish(&word));
    }
}

struct strings requirements_split(const struct strings *texts)
{
    struct strings lines = str_split(str_join(texts, "\n"), "\r\n"), words = {0};
    LIST_EACH (const char, line, &lines) {
        const char *whole = str_trim(line), *path = str_before(whole, "[");
        bool is_path = strpbrk(path, "/\\") && fs_kind_followed(path) != FS_MISSING;
        if (is_path && (str_equal(path, whole) || !strchr(whole, ']') || !strchr(whole, ']')[1]))
            list_add(&words, whole); /* it may hold spaces */
        else
            split_line(line, &words);
    }
    return words;
}
