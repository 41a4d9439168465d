#include "app/summary.h"
#include "base/markdown.h"
#include "cli/publish.h"
#include "cli/table.h"

enum { MOST_NAMES = 20, MOST_BLOCKS = 20 };

static struct strings never_launched(const struct record *record)
{
    struct strings names = {0};
    LIST_EACH (const struct recorded, kernel, &record->kernels)
        if (!kernel->count)
            list_add(&names, kernel->subject);
    str_sort(&names);
    return names;
}

static void add_kernels(struct strings *fields, const char *label,
                        const struct recorded_list *kernels)
{
    for (size_t i = 0; i < kernels->count && i <= MOST_NAMES; i++) {
        list_add(fields, i ? "" : label);
        list_add(fields, i < MOST_NAMES ? record_describe_kernel(kernels->items[i])
                                        : "and more; --json has all");
    }
}

static void add_coverage(struct strings *fields, const struct coverage *coverage)
{
    list_add(fields, "Checked");
    list_add(fields, coverage->text);
    add_kernels(fields, "Cut short", &coverage->cut_short);
    if (coverage->cut_short.count) {
        list_add(fields, "");
        list_add(fields, CUT_SHORT_ADVICE);
    }
    add_kernels(fields, "No replay", &coverage->unreplayed);
}

/* Pairs of a label and its text. */
static struct strings fields_of(const struct summary *summary)
{
    const struct record *record = &summary->record;
    const struct coverage coverage = summary_coverage(summary);
    struct strings fields = {0}, unused = never_launched(record), first = {0};
    size_t counts[ENTRY_FAULT + 1] = {0}, accepted = 0;
    LIST_EACH (const struct recorded, finding, &record->findings)
        ++*(finding->accepted ? &accepted : &counts[finding->type]);
    list_add(&fields, "Kernels");
    list_add(&fields, str_format("%zu built, %zu of them launched; launches: %llu",
                                 record->kernels.count, record->kernels.count - unused.count,
                                 (unsigned long long)record->launches));
    for (size_t i = 0; i < unused.count && i < MOST_NAMES; i++)
        list_add(&first, unused.items[i]);
    if (unused.count) {
        list_add(&fields, "Never run");
        list_add(&fields,
                 str_format("%s%s", str_join(&first, ", "),
                            unused.count > MOST_NAMES ? ", and more; --json has all" : ""));
    }
    if (coverage.text)
        add_coverage(&fields, &coverage);
    if (summary->undone) {
        list_add(&fields, "Not done");
        list_add(&fields, str_format("%zu of the replays", summary->undone));
    }
    if (record_describe_cache(&record->cache)) {
        list_add(&fields, "Cache");
        list_add(&fields, record_describe_cache(&record->cache));
    }
    list_add(&fields, "Findings");
    list_add(&fields, str_format("faults: %zu, refusals: %zu, warnings: %zu, accepted: %zu",
                                 counts[ENTRY_FAULT], counts[ENTRY_REFUSAL], counts[ENTRY_WARNING],
                                 accepted));
    return fields;
}

static const char *as_markdown(const struct record *record, const struct strings *fields,
                               const char *verdict)
{
    struct buf text = {0};
    size_t blocks = 0;
    buf_addf(&text, "### ocl-setup summary\n\n%s",
             markdown_header((const char *[]){"Verdict", verdict}, 2));
    for (size_t i = 0; i < fields->count; i += 2)
        buf_adds(&text, markdown_row(fields->items + i, 2));
    LIST_EACH (const struct recorded, finding, &record->findings)
        if (!finding->accepted && blocks++ < MOST_BLOCKS)
            buf_addf(&text, "\n%s", markdown_block(record_describe(finding)));
    return buf_finish(&text);
}

static const char *const CHECKS[] = {[REPLAY_WHOLE] = "whole",
                                     [REPLAY_EDGES] = "edges",
                                     [REPLAY_CUT_SHORT] = "cut_short",
                                     [REPLAY_TOO_LARGE] = "too_large",
                                     [ONLY_GUARDED] = "only_guarded"};

static cJSON *coverage_json(const struct coverage *coverage, size_t undone)
{
    cJSON *json = cJSON_CreateObject();
    for (size_t i = 0; i < COUNT(CHECKS); i++)
        cJSON_AddNumberToObject(json, CHECKS[i], (double)coverage->kernels[i]);
    cJSON_AddNumberToObject(json, "replays_not_done", (double)undone);
    return json;
}

static cJSON *cache_json(const struct cache_counts *cache)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "hits", (double)cache->of[CACHE_HIT]);
    cJSON_AddNumberToObject(json, "misses", (double)cache->of[CACHE_MISS]);
    cJSON_AddNumberToObject(json, "seconds_saved", (double)cache->of[CACHE_MICROSECONDS] / 1e6);
    cJSON_AddNumberToObject(json, "not_stored", (double)cache->of[CACHE_NOT_STORED]);
    cJSON_AddNumberToObject(json, "not_cacheable", (double)cache->of[CACHE_BYPASS]);
    json_put_texts(json, "reasons", &cache->reasons);
    return json;
}

static cJSON *as_json(const struct summary *summary, bool ok)
{
    const struct record *record = &summary->record;
    const struct coverage coverage = summary_coverage(summary);
    cJSON *json = console_json(ok);
    if (coverage.text)
        cJSON_AddItemToObject(json, "checked", coverage_json(&coverage, summary->undone));
    if (record_describe_cache(&record->cache))
        cJSON_AddItemToObject(json, "cache", cache_json(&record->cache));
    cJSON_AddNumberToObject(json, "launches", (double)record->launches);
    cJSON *kernels = cJSON_AddArrayToObject(json, "kernels"),
          *findings = cJSON_AddArrayToObject(json, "findings");
    LIST_EACH (const struct recorded, kernel, &record->kernels) {
        cJSON *item = json_append_object(kernels);
        json_put(item, "name", kernel->subject);
        cJSON_AddNumberToObject(item, "launches", (double)kernel->count);
        if (coverage.text && kernel->count) {
            json_put(item, "checked", CHECKS[kernel->replay]);
            json_put_texts(item, "reasons", &kernel->reasons);
        }
    }
    LIST_EACH (const struct recorded, finding, &record->findings) {
        cJSON *item = json_append_object(findings);
        json_put(item, "severity", TYPE_NAMES[finding->type]);
        json_put(item, "kind", finding->kind);
        json_put(item, "subject", finding->subject);
        json_put(item, "message", finding->message);
        cJSON_AddNumberToObject(item, "count", (double)finding->count);
        cJSON_AddBoolToObject(item, "accepted", finding->accepted);
        if (finding->place.file) {
            json_put(item, "file", finding->place.file);
            cJSON_AddNumberToObject(item, "line", (double)finding->place.line);
        }
    }
    return json;
}

int command_summary(struct app *app, const struct options *options, struct console *console)
{
    struct summary summary;
    struct err e = {0};
    if (!app_summary(app, &options->rules, &summary, &e))
        return console_finish(console, NULL, &e);
    bool ok = record_judge(&summary.record, &summary.rules, &e);
    struct strings fields = fields_of(&summary), outputs = {0};
    summary_tell(&summary, app->events);
    if (!console->json && !console->quiet) {
        console_line(ok ? STYLE_GOOD : STYLE_BAD, ok ? "The job passes." : "The job fails.", "");
        for (size_t i = 0; i < fields.count; i += 2)
            console_field(fields.items[i], "%s", fields.items[i + 1]);
    }
    list_add(&outputs, str_format("launches=%llu", (unsigned long long)summary.record.launches));
    publish(console, &outputs, as_markdown(&summary.record, &fields, ok ? "passes" : e.message));
    return console_finish(console, as_json(&summary, ok), ok ? NULL : &e);
}
