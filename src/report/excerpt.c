#include "report/excerpt.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_NEIGHBOURS = 8, /* on each side */
    SLACK = 8,           /* extra lines, such as comments, allowed among the neighbours */
    HEAVIEST_LINE = 20,  /* a line weighs its length, up to this */
    TELLING_LENGTH = 12, /* a shorter line proves nothing without a neighbour */
    FARTHEST_HEADING = 16384,
    LONGEST_WRITTEN = 120, /* a longer line was probably joined from several */
};

/* bare_file_make splits a file's line at each \n, even one in a printf format. Do the same here. */
static void add_pieces(struct strings *side, const char *line)
{
    struct strings pieces = str_split(line, BARE_ESCAPED);
    LIST_EACH (const char, piece, &pieces)
        if (piece[strspn(piece, BARE_PUNCTUATION)])
            list_add(side, piece);
}

/* A source has lost its line breaks if it is one line, or a very long one, or a word on each line.
 * `lines` are an excerpt's, after its heading. */
static void split_if_reflowed(const struct strings *lines, size_t column, struct excerpt *out)
{
    const char *sides[2] = {"", ""};
    bool is_after = false, is_joined = lines->count == 2, has_blanks = false;
    for (size_t i = 1; i < lines->count; i++) {
        const char *text = lines->items[i] + 1;
        has_blanks |= strpbrk(text, " \t") != NULL;
        if (*lines->items[i] == '>' && column <= strlen(text)) {
            is_joined |= strlen(text) > LONGEST_WRITTEN;
            sides[0] = str_format("%s%.*s", sides[0], (int)column - 1, text);
            text += column - 1;
            is_after = true;
        }
        sides[is_after] = str_format("%s%s", sides[is_after], text);
    }
    if (has_blanks && !is_joined)
        return;
    out->before = str_replace(bare_source(sides[0]), BARE_ESCAPED, "");
    out->after = str_replace(bare_source(sides[1]), BARE_ESCAPED, "");
}

bool excerpt_parse(const char *text, const char *kernel, struct excerpt *out)
{
    *out = (struct excerpt){kernel, .header = str_replace(str_before(text, "\n"), "\\", "/")};
    struct strings lines = str_split(strchr(text, '\n'), "\n"), above = {0}, below = {0};
    for (size_t i = 1; i < lines.count; i++) {
        const char *line = bare_source(lines.items[i] + 1);
        if (*lines.items[i] == '>') {
            out->line = line;
            line = strchr(line, *BARE_ESCAPED);
        }
        add_pieces(out->line ? &below : &above, line);
    }
    for (size_t i = 0; i < MOST_NEIGHBOURS; i++) {
        if (i < above.count)
            list_add(&out->sides[0], above.items[above.count - 1 - i]);
        if (i < below.count)
            list_add(&out->sides[1], below.items[i]);
    }
    if (!out->line)
        return false;
    char *rest = NULL;
    out->number = strtoul(lines.items[0], &rest, 10);
    size_t column = strtoul(rest, NULL, 10);
    if (column)
        split_if_reflowed(&lines, column, out);
    return out->after || strpbrk(out->line, NAME_LETTERS);
}

static long weight_of(size_t length)
{
    return length < HEAVIEST_LINE ? (long)length : HEAVIEST_LINE;
}

/* Like bare_match, but it tries the line's start and the start of each string in the line. */
static size_t match_in(const struct bare_line *line, const char *source)
{
    size_t literal = bare_match(line->start, source);
    for (const char *at = line->start;
         !literal && (line->has_quote || line->has_wall) && at < line->end; at++)
        if (*at == *BARE_QUOTE || *at == *BARE_WALL)
            literal = bare_match(at + 1, source);
    return literal;
}

static const char *content_of(const struct bare_line *line)
{
    return line->start + strspn(line->start, BARE_QUOTE);
}

static bool is_comment(const struct bare_line *line)
{
    const char *text = content_of(line);
    return str_starts(text, "//") || str_starts(text, "/*") || *text == '*';
}

/* A template's directive, such as `% if`. The lines beyond it may be missing from the source. */
static bool is_directive(const struct bare_line *line)
{
    const char *text = content_of(line);
    return str_starts(text, "{%") || str_starts(text, "<%") || str_starts(text, "%if") ||
           str_starts(text, "%for") || (*text == '%' && !bare_placeholder(text));
}

/* Whether this line ends the piece of text that holds `hit`, so that the source may continue with
 * text from elsewhere. */
static bool ends_the_piece(const struct bare_line *line, const struct bare_line *hit)
{
    const char *text = content_of(line);
    return line->has_wall || (hit->has_quote && !line->has_quote) || str_starts(text, "#include") ||
           (bare_placeholder(text) && !is_directive(line));
}

/* A template may have a plain word for a placeholder, so a line that is nearly the same is only a
 * slight conflict. */
static long conflict_of(const struct bare_line *line, const char *source)
{
    const char *text = content_of(line);
    size_t size = (size_t)(line->end - text), length = strlen(source), start = 0, end = 0;
    size_t shorter = size < length ? size : length;
    while (start < shorter && text[start] == source[start])
        start++;
    while (start + end < shorter && text[size - 1 - end] == source[length - 1 - end])
        end++;
    return 2 * (start + end) >= length ? 1 : weight_of(size);
}

/* `step` is -1 for the lines above, and 1 for those below. */
static void weigh_side(const struct strings *side, const struct bare_file *file, size_t hit,
                       int step, struct fit *fit)
{
    bool is_used[MOST_NEIGHBOURS] = {0}, is_optional = false;
    size_t at = hit, seen = 0;
    for (size_t tries = 0; seen < side->count && tries < side->count + SLACK; tries++) {
        if ((at += (size_t)step) >= file->count)
            return;
        const struct bare_line *line = &file->lines[at];
        size_t i = 0;
        while (i < side->count && (is_used[i] || !match_in(line, side->items[i])))
            i++;
        if (i < side->count) {
            is_used[i] = true;
            fit->agreement += weight_of(strlen(side->items[i])) + (i == seen++);
            if (line->has_wall)
                return;
        } else if (ends_the_piece(line, &file->lines[hit])) {
            return;
        } else if (!(is_optional |= is_directive(line)) && !is_comment(line)) {
            fit->conflict += conflict_of(line, side->items[seen++]);
        }
    }
}

enum enclosure { IN_UNKNOWN, IN_THE_KERNEL, IN_ANOTHER_KERNEL };

/* Which kernel `at` is in, by the nearest kernel declaration before it. A name in capitals is
 * probably a macro, and so tells nothing. */
static enum enclosure enclosure_of(const struct bare_file *file, const char *at, const char *kernel)
{
    const char *first = file->text.data;
    for (size_t left = FARTHEST_HEADING; at > first && left; left--) {
        if (*--at != 'v' || !str_starts(at, "void"))
            continue;
        const char *name = at + strlen("void");
        size_t length = strspn(name, NAME_LETTERS);
        if (length == strlen(kernel) && str_starts(name, kernel) && name[length] == '(')
            return IN_THE_KERNEL;
        if (at - first >= (long)strlen("kernel") && str_starts(at - strlen("kernel"), "kernel"))
            return name[length] == '(' && *name >= 'a' ? IN_ANOTHER_KERNEL : IN_UNKNOWN;
    }
    return IN_UNKNOWN;
}

bool excerpt_is_in_another_kernel(const struct excerpt *excerpt, const struct bare_file *file,
                                  const char *at)
{
    return enclosure_of(file, at, excerpt->kernel) == IN_ANOTHER_KERNEL;
}

/* How many names at the end of two paths are the same. */
static long common_names(const char *path, const char *other)
{
    long count = 0;
    for (size_t a = strlen(path), b = strlen(other); a && b && path[--a] == other[--b];)
        count += (!a || path[a - 1] == '/') && (!b || other[b - 1] == '/');
    return count;
}

void fit_keep_better(struct fit *best, struct fit fit)
{
    long lead = fit.agreement - best->agreement;
    if (!lead)
        lead = best->conflict - fit.conflict;
    if (!lead)
        lead = fit.hints - best->hints;
    if (!best->file || lead > 0)
        *best = fit;
    else if (!lead && (fit.line != best->line || !str_equal(fit.file, best->file)))
        best->has_rival = true;
}

/* `literal` is bare_match's result for line `i`. */
static struct fit fit_of(const struct excerpt *excerpt, const struct bare_file *file,
                         const char *path, size_t i, size_t literal)
{
    const struct bare_line *line = &file->lines[i];
    struct fit fit = {path, .line = line->number};
    /* A string that starts or ends in this line has nothing on that side. */
    bool closes = line->has_wall && bare_match(line->start, excerpt->line);
    if (closes || !line->has_wall)
        weigh_side(&excerpt->sides[0], file, i, -1, &fit);
    if (!closes)
        weigh_side(&excerpt->sides[1], file, i, 1, &fit);
    enum enclosure enclosure = enclosure_of(file, line->end, excerpt->kernel);
    long names = common_names(path, excerpt->header);
    bool is_at_its_number = line->number == excerpt->number;
    bool is_vouched_for =
        (names && is_at_its_number) ||
        (enclosure == IN_THE_KERNEL && (fit.agreement >= fit.conflict || literal >= HEAVIEST_LINE));
    bool is_telling =
        fit.agreement >= TELLING_LENGTH ||
        (literal >= TELLING_LENGTH && !excerpt->sides[0].count && !excerpt->sides[1].count);
    bool is_doubtful =
        fit.agreement < 3 * fit.conflict || (fit.conflict && enclosure == IN_ANOTHER_KERNEL);
    fit.hints = 8 * names + 4L * (enclosure == IN_THE_KERNEL) + 2L * is_at_its_number +
                (literal == strlen(excerpt->line));
    fit.is_convincing = is_vouched_for || (is_telling && !is_doubtful);
    return fit;
}

struct fit excerpt_search(const struct excerpt *excerpt, const struct bare_file *file,
                          const char *path)
{
    struct fit best = {0};
    for (size_t i = 0; i < file->count; i++) {
        size_t literal = match_in(&file->lines[i], excerpt->line);
        if (literal)
            fit_keep_better(&best, fit_of(excerpt, file, path, i, literal));
    }
    return best;
}
