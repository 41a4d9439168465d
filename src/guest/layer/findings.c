#include "guest/layer/findings.h"

#include "guest/layer/record.h"
#include "guest/layer/settings.h"
#include "guest/layer/table.h"
#include "guest/layer/text.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Past the first limit, a finding only counts towards one entry for its kind. */
enum { MOST_FINDINGS = 5000, MOST_PRINTED = 50 };

/* `*` stands for any text. The pattern ends at `end`. */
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

static bool is_accepted(const struct finding *finding)
{
    for (size_t i = 0; i < settings.accepted.count; i++) {
        const char *rule = settings.accepted.items[i], *colon = strchr(rule, ':');
        if (colon && matches(colon + 1, strchr(rule, '\0'), finding->subject) &&
            (matches(rule, colon, KIND_NAMES[finding->kind]) ||
             matches(rule, colon, TYPE_NAMES[finding->type])))
            return true;
    }
    return false;
}

/* A message can quote the user's source. It goes out as one line with nothing that a terminal or a
 * CI system would act on. */
static void print(const struct finding *finding)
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
    fprintf(stderr, "%s\n", line.data);
    free(line.data);
}

void findings_add(const struct finding *finding)
{
    static atomic_uint distinct, printed;
    struct record_entry head = {
        .type = finding->type, .kind = finding->kind, .accepted = is_accepted(finding)};
    struct text identity = {0}, message = {0};
    bool is_new = false, is_surplus = distinct >= MOST_FINDINGS;
    text_add(&identity, "%d %d %d", head.type, head.kind, head.accepted);
    if (!is_surplus)
        text_add(&identity, " %s %s", finding->subject,
                 finding->position ? finding->position : finding->message);
    head.key = table_key(identity.data, identity.size);
    free(identity.data);
    if (finding->type == ENTRY_FAULT)
        text_add(&message, "%s found a fault\n", settings.simulator.name);
    else
        text_add(&message, "%s would %s\n", settings.reported.texts[DEVICE_NAME],
                 finding->type == ENTRY_REFUSAL ? "refuse" : "allow what it does not report");
    text_add(&message, "%s", is_surplus ? "more of this kind, too many to list" : finding->message);
    record_count(record_find(head, is_surplus ? "*" : finding->subject, message.data, &is_new));
    free(message.data);
    distinct += is_new;
    bool is_left = finding->type == ENTRY_FAULT && settings.leaves_faults && record_is_kept();
    if (is_new && !head.accepted && !is_left && !settings.is_quiet && printed++ < MOST_PRINTED)
        print(finding);
}
