#include "guest/replay/explain.h"

#include "guest/layer/findings.h"
#include "guest/layer/simulator/reports.h"
#include "guest/layer/table.h"
#include "guest/replay/recipe.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ADDRESS_WORDS " memory address 0x"
#define COLUMN "(column "
#define GLOBAL_ADDRESS "global" ADDRESS_WORDS

enum { LINES_AROUND = 8, LONGEST_LINE = 300, LONGEST_QUOTE = 160, NULL_PAGES = 1 << 20 };

struct telling {
    const struct pass *pass;
    const struct progress *progress;
    struct text message, place;
    uintptr_t lines; /* a hash of the report's source lines, whatever their order */
};

static bool read_three(const char *line, const char *label, size_t numbers[3])
{
    char *at = strstr(line, label);
    if (!at)
        return false;
    at += strlen(label);
    for (size_t d = 0; d < 3; d++)
        numbers[d] = strtoull(at + (d > 0), &at, 10);
    return true;
}

static bool read_group(const char *line, size_t numbers[3])
{
    return read_three(line, "Group(", numbers) || read_three(line, "Work-group: (", numbers);
}

static void add_three(struct telling *telling, const char *label, const size_t numbers[3])
{
    text_add(&telling->message, "%s(%zu", label, numbers[0]);
    for (size_t d = 1; d < 3 && d < telling->pass->job->dimensions; d++)
        text_add(&telling->message, ", %zu", numbers[d]);
    text_add(&telling->message, ")");
}

/* Adds the work-item or work-group that a report's line names. The simulator ran the chosen groups
 * along dimension 0, so the first coordinate is an index into `pass->chosen`. */
static bool add_entity(struct telling *telling, const char *line)
{
    const struct pass *pass = telling->pass;
    size_t index[3], group[3], item[3];
    if (!read_group(line, index) || index[0] >= pass->count)
        return false;
    pass_group(pass, index[0], group);
    text_add(&telling->message, text_starts(line, "Second") ? "\nand " : "\nby ");
    if (read_three(line, "Local(", item)) {
        for (size_t d = 0; d < 3; d++)
            item[d] += pass->job->offset[d] + group[d] * pass->local[d];
        add_three(telling, "work-item ", item);
        text_add(&telling->message, " of ");
    }
    add_three(telling, "work-group ", group);
    return true;
}

/* A part of a line, which has the fault if the line is too long to keep whole. */
struct window {
    const char *start;
    int length;
    size_t column; /* of the fault in it, from 1; or 0 */
};

static struct window window_of(const char *line, size_t column, size_t most)
{
    size_t length = strcspn(line, "\r\n"), skipped = 0;
    if (length > most && column > most / 2 && column <= length)
        skipped = column - most / 2;
    length -= skipped;
    return (struct window){line + skipped, (int)(length < most ? length : most), column - skipped};
}

static void add_excerpt(struct text *place, const char *path, const char *text,
                        unsigned long number, struct window faulty)
{
    unsigned long at = 1;
    text_add(place, "%s\n%lu %zu", path, number, faulty.column);
    for (const char *line = text; *line && at <= number + LINES_AROUND; at++) {
        struct window shown = at == number ? faulty : window_of(line, 0, LONGEST_LINE);
        if (at + LINES_AROUND >= number)
            text_add(place, "\n%c%.*s", at == number ? '>' : ' ', shown.length, shown.start);
        line += strcspn(line, "\n");
        line += *line != '\0';
    }
}

/* `report` is "NUMBER (column NUMBER) of FILE:". */
static void add_source(struct telling *telling, const char *report)
{
    struct text text = {0}, path = {0};
    const char *of = strstr(report, " of "), *label = strstr(report, COLUMN);
    unsigned long number = strtoul(report, NULL, 10),
                  column = label ? strtoul(label + strlen(COLUMN), NULL, 10) : 0;
    if (!of || !number)
        return;
    char *name = text_copy(of + strlen(" of "), strlen(of) - strlen(" of :"));
    const char *line = recipe_read_file(telling->pass->job, name, &text, &path) ? text.data : NULL;
    for (unsigned long at = 1; line && at < number; at++)
        line = (line = strchr(line, '\n')) ? line + 1 : NULL;
    if (line && *line) {
        size_t indent = strspn(line, " \t"), length = strcspn(line, "\r\n");
        struct window quote =
            window_of(line + indent, column > indent ? column - indent : 0, LONGEST_QUOTE);
        if (!telling->place.size)
            add_excerpt(&telling->place, path.size ? path.data : "", text.data, number,
                        window_of(line, column, LONGEST_LINE));
        text_add(&telling->message, ", at line %lu of %s:\n    %s%.*s%s", number,
                 path.size                 ? path.data
                 : strstr(name, UNIT_NAME) ? "its source"
                                           : name,
                 quote.start > line + indent ? "..." : "", quote.length, quote.start,
                 quote.start + quote.length < line + length ? "..." : "");
        telling->lines += table_key(line, length) * (2 * number + 1);
    }
    free(text.data), free(path.data), free(name);
}

/* Several arguments can share a block. This names the one that starts closest before the access. */
static void add_global_address(struct telling *telling, uint64_t address)
{
    const struct job *job = telling->pass->job;
    uint64_t buffer = (address + (1ULL << (BUFFER_SHIFT - 1))) >> BUFFER_SHIFT;
    int64_t offset = (int64_t)(address - (buffer << BUFFER_SHIFT));
    const struct job_argument *best = NULL;
    for (const struct job_argument *argument = job->arguments;
         argument < job->arguments + job->argument_count; argument++)
        if (argument->kind == JOB_MEMORY && argument->block + FIRST_BLOCK == buffer &&
            (!best || (argument->part.at > best->part.at && (int64_t)argument->part.at <= offset)))
            best = argument;
    size_t index = best ? (size_t)(best - job->arguments) : 0;
    if (best)
        text_add(&telling->message, " at byte %lld of argument %zu (%s), which has %zu bytes",
                 (long long)offset - (long long)best->part.at, index,
                 index < MOST_NAMED ? telling->progress->names[index] : "?", best->part.size);
    else
        text_add(&telling->message, buffer ? " outside its arguments" : " through a null pointer");
}

static void add_heading(struct telling *telling, const char *heading)
{
    const char *words = strstr(heading, ADDRESS_WORDS),
               *at = words ? strstr(heading, " at ") : NULL;
    text_add(&telling->message, "kernel %s: %c%.*s",
             job_at(telling->pass->job, telling->pass->job->name), tolower((unsigned char)*heading),
             (int)(at ? (size_t)(at - heading) : strlen(heading)) - 1, heading + 1);
    if (!at)
        return;
    const char *space = at + strlen(" at ");
    uint64_t address = strtoull(words + strlen(ADDRESS_WORDS), NULL, 16);
    if (text_starts(space, "global") || text_starts(space, "constant"))
        add_global_address(telling, address);
    else
        text_add(&telling->message, " at byte %ld of a variable in %.*s memory",
                 (long)(int32_t)address, (int)(words - space), space);
}

static bool add_finding(const struct pass *pass, const struct progress *progress,
                        enum finding_kind kind, char *report)
{
    struct telling telling = {pass, .progress = progress};
    struct text position = {0};
    add_heading(&telling, strsep(&report, "\n"));
    for (const char *line; (line = strsep(&report, "\n"));) {
        line += *line == '\t';
        /* Skip the simulator's quotations of source and compiled code, which are indented
         * further. */
        if (!*line || *line == ' ' || text_starts(line, "Kernel:") ||
            text_starts(line, "Debugging") || add_entity(&telling, line))
            continue;
        if (text_starts(line, "At line "))
            add_source(&telling, line + strlen("At line "));
        else
            text_add(&telling.message, "\n%s", line);
    }
    text_add(&position, "%llx", (unsigned long long)telling.lines);
    bool accepted = findings_add(
        &(struct finding){ENTRY_FAULT, kind, job_at(pass->job, pass->job->name), position.data,
                          telling.message.data, .place = telling.place.data});
    free(telling.message.data), free(telling.place.data), free(position.data);
    return !accepted;
}

/* Whether the kernel has used a pointer from the real process, which means nothing to the
 * simulator. Real addresses are lower than any of the simulator's. */
static bool follows_pointer(const struct job *job, const char *report)
{
    const char *words = strstr(report, GLOBAL_ADDRESS);
    uint64_t address = words ? strtoull(words + strlen(GLOBAL_ADDRESS), NULL, 16) : 0;
    return job->may_hold_pointers && address > NULL_PAGES && address < 1ULL << (BUFFER_SHIFT - 1);
}

/* Work-groups can pass data safely through a fence and an atomic flag, but the simulator reports
 * that as a race between them. */
static bool is_between_groups(const char *report)
{
    size_t first[3], second[3];
    const char *other = strstr(report, "Second entity");
    return other && read_three(report, "Group(", first) && read_three(other, "Group(", second) &&
           first[0] != second[0];
}

/* Returns the start of the next report. Every line of a report is indented except the first. */
static const char *end_of_report(const char *report)
{
    const char *line = report;
    do
        line = strchr(line, '\n');
    while (line && (*++line == '\t' || *line == '\n'));
    return line ? line : strchr(report, '\0');
}

/* Returns why this report makes the whole pass untrustworthy, or NULL. */
static const char *find_doubt(const struct pass *pass, enum finding_kind kind, const char *report)
{
    if (pass->most_block_size && kind == KIND_OUT_OF_BOUNDS)
        return "its arguments are too large for the race check";
    if (follows_pointer(pass->job, report))
        return "it follows pointers that are stored in memory";
    return kind == KIND_OTHER && (strstr(report, KERNEL_LINE) || strstr(report, "FATAL"))
               ? SIMULATOR_FAILS
               : NULL;
}

/* Copies the report at `*rest`, and moves past it. The caller frees it. */
static char *next_report(const char **rest, enum finding_kind *kind)
{
    const char *start = *rest + strspn(*rest, "\n");
    if (!*start)
        return NULL;
    char *heading = text_copy(start, strcspn(start, "\n"));
    *kind = reports_kind(heading);
    *rest = end_of_report(start);
    free(heading);
    return text_copy(start, (size_t)(*rest - start));
}

static bool lacks_line(const char *report)
{
    return !strstr(report, PLACE_LINE) || strstr(report, PLACE_LINE "0 ") ||
           strstr(report, "\n\tDebugging");
}

static void add_groups(const struct pass *pass, const char *report, struct verdict *verdict)
{
    size_t index[3];
    for (const char *line = report;
         (line = strchr(line + 1, '\n')) && verdict->count < COUNT(verdict->groups);) {
        bool is_new = read_group(line, index) && index[0] < pass->count;
        for (size_t i = 0; is_new && i < verdict->count; i++)
            is_new = verdict->groups[i] != pass->chosen[index[0]];
        if (is_new)
            verdict->groups[verdict->count++] = pass->chosen[index[0]];
    }
}

struct verdict explain_result(const struct pass *pass, const struct result *result,
                              bool without_lines)
{
    struct verdict verdict = {0};
    enum finding_kind kind = KIND_OTHER;
    const char *rest = result->log.data;
    for (char *report; !verdict.doubt && (report = next_report(&rest, &kind)); free(report))
        verdict.doubt = find_doubt(pass, kind, report);
    rest = result->log.data;
    bool may_hand_over =
        *rest && recipe_mentions(pass->job, "mem_fence") && recipe_mentions(pass->job, "atom");
    for (char *report; !verdict.doubt && (report = next_report(&rest, &kind)); free(report)) {
        if (!strstr(report, KERNEL_LINE) ||
            (may_hand_over && kind == KIND_DATA_RACE && is_between_groups(report)))
            continue;
        if (lacks_line(report))
            add_groups(pass, report, &verdict);
        if (lacks_line(report) != without_lines)
            continue;
        verdict.has_finding = true;
        verdict.has_fault |= add_finding(pass, &result->progress, kind, report);
    }
    return verdict;
}
