#include "like/record.h"

#include "base/path.h"
#include "base/text.h"
#include "os/fs.h"

#include <string.h>

bool rules_check_suppression(const char *text, struct err *e)
{
    struct strings names = {0};
    const char *kind = str_before(text, ":"), *kernel = text + strlen(kind);
    bool is_known = false;
    for (size_t i = 0; i < KIND_COUNT; i++)
        list_add(&names, KIND_NAMES[i]);
    for (size_t i = ENTRY_WARNING; i <= ENTRY_FAULT; i++)
        list_add(&names, TYPE_NAMES[i]);
    LIST_EACH (const char, name, &names)
        is_known |= str_glob(kind, name);
    if (!*kernel || !kernel[1] || strpbrk(text, "\r\n"))
        return err_set(e, ERR_USAGE,
                       "--suppress needs KIND:KERNEL, such as 'data-race:scan_*', not '%s'", text);
    if (is_known)
        return true;
    err_set(e, ERR_USAGE, "--suppress knows no kind '%s'%s", kind, str_suggest(kind, &names));
    return err_fix(e, "choose one of %s", str_join(&names, ", "));
}

struct rules rules_join(struct rules rules, const struct rules *more)
{
    rules.strict |= more->strict;
    rules.sanitize |= more->sanitize;
    if (more->expect_kernels > rules.expect_kernels)
        rules.expect_kernels = more->expect_kernels;
    rules.suppress = str_union(&rules.suppress, &more->suppress);
    return rules;
}

struct strings rules_as_options(const struct rules *rules)
{
    struct strings options = {0};
    unsigned long long kernels = rules->expect_kernels;
    if (kernels)
        list_add(&options,
                 kernels == 1 ? "--expect-kernels" : str_format("--expect-kernels=%llu", kernels));
    if (rules->sanitize)
        list_add(&options, "--sanitize");
    if (rules->strict)
        list_add(&options, "--strict");
    LIST_EACH (const char, text, &rules->suppress)
        list_add(&options, str_format("--suppress=%s", text));
    return options;
}

void rules_put(cJSON *json, const struct rules *rules)
{
    static const char *const FIELDS[] = {"strict", "expect_kernels", "suppress", "sanitize"};
    for (size_t i = 0; i < COUNT(FIELDS); i++)
        cJSON_DeleteItemFromObjectCaseSensitive(json, FIELDS[i]);
    if (rules->strict)
        cJSON_AddTrueToObject(json, "strict");
    if (rules->expect_kernels)
        cJSON_AddNumberToObject(json, "expect_kernels", (double)rules->expect_kernels);
    if (rules->suppress.count)
        json_put_texts(json, "suppress", &rules->suppress);
    if (rules->sanitize)
        cJSON_AddTrueToObject(json, "sanitize");
}

struct rules rules_of(const cJSON *json)
{
    return (struct rules){json_flag(json, "strict"), json_size(json, "expect_kernels"),
                          json_texts(json_get(json, "suppress")),
                          .sanitize = json_flag(json, "sanitize")};
}

const char *rules_path(const char *record)
{
    return path_join(record, "rules.json");
}

const char *rules_text(const struct rules *rules)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "format", 1);
    json_put(json, "job", rules->job);
    rules_put(json, rules);
    return json_print(json);
}

bool rules_read(const char *record, struct rules *out)
{
    const char *text = fs_read_text(rules_path(record));
    cJSON *json = NULL;
    if (!text || !json_parse_versioned(text, 1, &json, &(struct err){0}))
        return false;
    *out = rules_of(json);
    out->job = json_text(json, "job");
    return true;
}

bool record_fails_job(const struct recorded *finding, const struct rules *rules)
{
    return !finding->accepted && (finding->type == ENTRY_FAULT || rules->strict);
}

const char *record_describe(const struct recorded *finding)
{
    unsigned long long count = finding->count;
    const struct source_line *place = &finding->place;
    return str_format(
        "%s%s (%s):\n%s\nIf that is intended, accept it with --suppress %s",
        place->file ? str_format("%s:%lu: ", text_inert(place->file), place->line) : "",
        finding->heading, count == 1 ? "once" : str_format("%llu times", count), finding->message,
        text_shell_word(str_format("%s:%s", finding->kind, str_before(finding->subject, " "))));
}

const char *record_describe_kernel(const struct recorded *kernel)
{
    return str_format("%s%s%s", kernel->subject, kernel->reasons.count ? ": " : "",
                      str_join(&kernel->reasons, "; "));
}

const char *record_describe_cache(const struct cache_counts *cache)
{
    unsigned long long hits = cache->of[CACHE_HIT], misses = cache->of[CACHE_MISS],
                       others = cache->of[CACHE_BYPASS], lost = cache->of[CACHE_NOT_STORED];
    if (!hits && !misses && !others)
        return NULL;
    return str_format(
        "%llu hit%s, %llu miss%s, %.1f s saved%s%s", hits, hits == 1 ? "" : "s", misses,
        misses == 1 ? "" : "es", (double)cache->of[CACHE_MICROSECONDS] / 1e6,
        lost ? str_format("; %llu could not be stored", lost) : "",
        others ? str_format("; %llu not cacheable (%s)", others, str_join(&cache->reasons, "; "))
               : "");
}

bool record_judge(const struct record *record, const struct rules *rules, struct err *e)
{
    size_t counts[ENTRY_FAULT + 1] = {0};
    struct strings parts = {0};
    unsigned long long launches = record->launches, wanted = rules->expect_kernels;
    LIST_EACH (const struct recorded, finding, &record->findings)
        counts[finding->type] += record_fails_job(finding, rules);
    for (size_t type = ENTRY_FAULT; type >= ENTRY_WARNING; type--)
        if (counts[type])
            list_add(&parts, str_format("%zu %s%s", counts[type], TYPE_NAMES[type],
                                        counts[type] == 1 ? "" : "s"));
    if (parts.count)
        return err_set(e, ERR_CHECK, "found %s%s", str_join(&parts, ", "),
                       counts[ENTRY_FAULT] ? " in the kernels" : ", which --strict does not allow");
    if (launches >= wanted)
        return true;
    err_set(e, ERR_CHECK, "the programs launched %s: tests were skipped, or fell back to the host",
            launches ? str_format("%llu of the %llu kernels that were expected", launches, wanted)
                     : "no kernel");
    return err_fix(e, "see why they skip; if they look for a GPU, use `--like gpu`");
}
