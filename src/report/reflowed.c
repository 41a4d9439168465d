#include "report/reflowed.h"

#include <stdlib.h>
#include <string.h>

/* How many characters must match on each side of the fault, if the excerpt has so many; and on both
 * sides together. */
enum { FEWEST_ON_A_SIDE = 24, FEWEST_IN_ALL = 32 };

/* Returns the end of the comment that starts at `at`, or else `at`. */
static const char *skip_comment(const char *at)
{
    const char *end = str_starts(at, "/*") ? strstr(at + 2, "*/") : NULL;
    return end ? end + 2 : str_starts(at, "//") ? at + strcspn(at, "\n" BARE_JOINT) : at;
}

/* Returns the next character of code at or after `at`, or the end of the text. */
static const char *next_code(const char *at)
{
    for (const char *before = NULL; at != before;) {
        before = at;
        at = skip_comment(at + strspn(at, BARE_ENDS BARE_QUOTE BARE_WALL));
    }
    return at;
}

/* The number of the line that has the file's character of code with that index. */
static unsigned long line_of(const struct bare_file *file, size_t index, const char **place)
{
    unsigned long number = 1;
    const char *at = next_code(file->text.data);
    while (index--)
        at = next_code(at + 1);
    for (const char *c = file->text.data; c < at; c++)
        number += *c == '\n' || *c == *BARE_JOINT;
    *place = at;
    return number;
}

static bool is_enough(size_t matched, size_t length)
{
    return matched >= FEWEST_ON_A_SIDE || matched == length;
}

struct fit reflowed_search(const struct excerpt *excerpt, const struct bare_file *file,
                           const char *path)
{
    struct fit best = {0};
    if (!excerpt->after || !*excerpt->after)
        return best;
    const char *before = excerpt->before, *after = excerpt->after, *place = NULL;
    size_t before_size = strlen(before), after_size = strlen(after), size = 0, found = 0;
    char *code = mem_resize(NULL, strlen(file->text.data) + 1);
    for (const char *at = next_code(file->text.data); *at; at = next_code(at + 1))
        code[size++] = *at;
    code[size] = '\0';
    for (size_t i = 0; i < size; i++) {
        size_t right = 0, left = 0;
        while (after[right] && code[i + right] == after[right])
            right++;
        if (!is_enough(right, after_size))
            continue;
        while (left < before_size && left < i &&
               code[i - 1 - left] == before[before_size - 1 - left])
            left++;
        long agreement = (long)(left + right);
        if (!is_enough(left, before_size) || agreement < FEWEST_IN_ALL ||
            agreement < best.agreement)
            continue;
        best = (struct fit){path, .agreement = agreement, .has_rival = agreement == best.agreement};
        found = i;
    }
    free(code);
    if (best.file) {
        best.line = line_of(file, found, &place);
        best.is_convincing = !excerpt_is_in_another_kernel(excerpt, file, place);
    }
    return best;
}
