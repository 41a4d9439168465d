#include "guest/layer/simulator/reports.h"

#include "guest/layer/findings.h"
#include "guest/layer/settings.h"
#include "guest/layer/table.h"
#include "guest/layer/text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OWN_SOURCE " of input.cl:\n"

enum finding_kind reports_kind(const char *heading)
{
    for (size_t i = 0; i < settings.simulator.kinds.count; i++) {
        const char *rule = settings.simulator.kinds.items[i], *colon = strchr(rule, ':');
        for (size_t kind = 0; colon && kind < KIND_COUNT && strstr(heading, colon + 1); kind++)
            if (strncmp(rule, KIND_NAMES[kind], (size_t)(colon - rule)) == 0)
                return (enum finding_kind)kind;
    }
    return KIND_OTHER;
}

/* Builds the text that identifies a fault. One fault is reported for many work-items, addresses and
 * columns, and a race names its two lines in either order. So use only the heading's words, and
 * each line's number and text. */
static void add_position(struct text *position, const char *heading, const char *report)
{
    uintptr_t lines = 0;
    for (const char *c = heading; *c && !text_starts(c, "0x"); c++)
        if (!isdigit((unsigned char)*c))
            text_add_bytes(position, c, 1);
    for (const char *at = report; (at = strstr(at, PLACE_LINE));) {
        at += strlen(PLACE_LINE);
        const char *source = at + strcspn(at, "\n");
        source += *source != '\0';
        lines += table_key(source, strcspn(source, "\n")) * (2 * strtoul(at, NULL, 10) + 1);
    }
    text_add(position, " %llx", (unsigned long long)lines);
}

/* Returns the place only if it is in the program's own source. For a line of a header, the
 * simulator quotes the wrong text. */
static char *place_of(const char *report)
{
    struct text place = {0};
    const char *at = strstr(report, PLACE_LINE), *end = at ? strchr(at + 1, '\n') : NULL;
    if (end && strstr(at, OWN_SOURCE) == end + 1 - strlen(OWN_SOURCE))
        text_add(&place, "\n%lu\n>%.*s", strtoul(at + strlen(PLACE_LINE), NULL, 10),
                 (int)strcspn(end + 1, "\n"), end + 1);
    return place.data;
}

void reports_take(const char *report)
{
    const char *name = strstr(report, KERNEL_LINE);
    if (!name) {
        fputs(report, stderr);
        return;
    }
    name += strlen(KERNEL_LINE);
    name += strspn(name, " ");
    char *kernel = text_copy(name, strcspn(name, "\n")),
         *heading = text_copy(report, strcspn(report, "\n"));
    struct text position = {0}, message = {0};
    add_position(&position, heading, report);
    text_add(&message, "kernel %s: %s", kernel, heading);
    for (const char *line = report + strlen(heading); *line; line += strcspn(line + 1, "\n") + 1) {
        const char *words = line + 1 + strspn(line + 1, "\t");
        int length = (int)strcspn(words, "\n");
        if (length && !text_starts(line, KERNEL_LINE))
            text_add(&message, "\n%.*s", length, words);
    }
    char *place = place_of(report);
    findings_add(&(struct finding){ENTRY_FAULT, reports_kind(heading), kernel, position.data,
                                   message.data, place, .finder = settings.simulator.name});
    free(kernel), free(heading), free(position.data), free(message.data), free(place);
}
