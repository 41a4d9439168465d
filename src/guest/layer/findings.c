#include "guest/layer/findings.h"

#include "guest/layer/record.h"
#include "guest/layer/settings.h"
#include "guest/layer/system.h"
#include "guest/layer/table.h"
#include "guest/layer/text.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* After MOST_FINDINGS distinct findings, further ones are counted in one entry for each kind. */
enum { MOST_FINDINGS = 5000, MOST_PRINTED = 50 };

static bool holds;
/* Under LOCK_RECORD */
static struct held {
    char *line;
    char *mark; /* for a vague fault: the text by which a replay's line names its kernel */
    unsigned long process; /* so that a forked child does not print its parent's faults */
} held[MOST_PRINTED];
static size_t held_count;

/* Matches `text` against the pattern that ends at `end`. `*` stands for any text. */
static bool matches(const char *pattern, const char *end, const char *text)
{
    const char *after_star = NULL, *retry = NULL;
    while (*text) {
        if (pattern < end && *pattern == '*') {
            after_star = ++pattern;
            retry = text;
        } else if (pattern < end && *pattern == *text) {
            pattern++, text++;
        } else if (after_star) {
            pattern = after_star;
            text = ++retry;
        } else {
            return false;
        }
    }
    return pattern + strspn(pattern, "*") >= end;
}

static bool is_accepted_for(const struct finding *finding, const char *subject)
{
    for (size_t i = 0; i < settings.accepted.count; i++) {
        const char *rule = settings.accepted.items[i], *colon = strchr(rule, ':');
        if (colon && matches(colon + 1, strchr(rule, '\0'), subject) &&
            (matches(rule, colon, KIND_NAMES[finding->kind]) ||
             matches(rule, colon, TYPE_NAMES[finding->type])))
            return true;
    }
    return false;
}

static bool is_accepted(const struct finding *finding)
{
    char *names = text_copy(finding->subject, strlen(finding->subject));
    bool accepted = is_accepted_for(finding, names);
    for (char *space; !accepted && (space = strrchr(names, ' '));) {
        *space = '\0';
        accepted = is_accepted_for(finding, space + 1) || is_accepted_for(finding, names);
    }
    free(names);
    return accepted;
}

/* A message can quote the user's source. So make it one line, and defuse whatever a terminal or a
 * CI system would take for a command. */
static char *as_line(const struct finding *finding)
{
    struct text line = {0};
    bool is_fault = finding->type == ENTRY_FAULT;
    text_add(&line, "%socl-setup: ", is_fault ? settings.error_start : settings.warning_start);
    if (!is_fault)
        text_add(&line, "like %s: ", settings.reported.texts[DEVICE_NAME]);
    for (const char *c = finding->message; *c; c++) {
        if (*c == '\n')
            text_add(&line, " | ");
        else if (*c == '%' || (*c == '#' && c[1] == '#'))
            text_add(&line, "%c ", *c);
        else if ((unsigned char)*c >= ' ')
            text_add_bytes(&line, c, 1);
    }
    text_add(&line, "\n");
    return line.data;
}

static void print(const struct finding *finding)
{
    char *line = as_line(finding);
    if (!holds || finding->type != ENTRY_FAULT) {
        fputs(line, stderr);
        free(line);
        return;
    }
    struct text mark = {0};
    if (finding->is_vague)
        text_add(&mark, "kernel %.*s: ", (int)strcspn(finding->subject, " "), finding->subject);
    system_lock(LOCK_RECORD);
    held[held_count++] = (struct held){line, mark.data, system_process()};
    system_unlock(LOCK_RECORD);
}

static struct record_entry *enter(const struct finding *finding, bool *is_new)
{
    static atomic_uint distinct;
    struct record_entry head = {.type = finding->type,
                                .kind = finding->kind,
                                .accepted = is_accepted(finding),
                                .is_vague = finding->is_vague};
    struct text identity = {0}, message = {0};
    bool is_surplus = distinct >= MOST_FINDINGS;
    text_add(&identity, "%d %d %d", head.type, head.kind, head.accepted);
    if (!is_surplus)
        text_add(&identity, " %s %s", finding->subject,
                 finding->position ? finding->position : finding->message);
    head.key = table_key(identity.data, identity.size);
    free(identity.data);
    if (finding->type == ENTRY_FAULT)
        text_add(&message, "%s found a fault\n", finding->finder ? finding->finder : "--sanitize");
    else
        text_add(&message, "%s would %s\n", settings.reported.texts[DEVICE_NAME],
                 finding->type == ENTRY_REFUSAL ? "refuse"
                                                : "allow this, though it reports that it cannot");
    text_add(&message, "%s", is_surplus ? "more of this kind, too many to list" : finding->message);
    struct record_entry *entry =
        record_find(head, is_surplus ? "*" : finding->subject, message.data,
                    finding->place && !is_surplus ? finding->place : "", is_new);
    free(message.data);
    distinct += *is_new && finding->kind != KIND_CRASH;
    return entry;
}

bool findings_add(const struct finding *finding)
{
    static atomic_uint printed[ENTRY_FAULT + 1];
    bool is_new = false;
    struct record_entry *entry = enter(finding, &is_new);
    record_count(entry);
    bool is_left = finding->type == ENTRY_FAULT && settings.leaves_faults && record_is_kept();
    if (is_new && !entry->accepted && !is_left && !settings.is_quiet &&
        printed[finding->type]++ < MOST_PRINTED)
        print(finding);
    return entry->accepted;
}

struct record_entry *findings_prepare(const struct finding *finding)
{
    return enter(finding, &(bool){false});
}

void findings_hold(void)
{
    holds = true;
}

bool findings_print_held(const char *others)
{
    bool has_any = *others;
    fputs(others, stderr);
    system_lock(LOCK_RECORD);
    for (size_t i = 0; i < held_count; i++) {
        if (held[i].process != system_process() || (held[i].mark && strstr(others, held[i].mark)))
            continue;
        fputs(held[i].line, stderr);
        has_any = true;
    }
    system_unlock(LOCK_RECORD);
    return has_any;
}
