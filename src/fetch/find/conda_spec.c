#include "fetch/find/conda_spec.h"

#include <string.h>

enum { DEPTH_LIMIT = 16 };
#define RELATIONS "<>=!~"

LIST_TYPE(condition_list, const struct conda_condition);

/* One spec, or else some conditions joined by `and` or by `or`. */
struct conda_condition {
    const struct conda_spec *spec;
    struct condition_list parts;
    bool needs_all;
};

static bool parse_spec(const char *text, bool may_have_condition, struct conda_spec *out);

/* Where `text` first has one of `stops` outside quotes and square brackets, or its end. */
static const char *find_outside(const char *text, const char *stops)
{
    const char *quote = NULL;
    for (size_t depth = 0; *text && (quote || depth || !strchr(stops, *text)); text++) {
        if (quote && *text == '\\' && text[1])
            text++;
        else if (quote ? *text == *quote : *text == '"' || *text == '\'')
            quote = quote ? NULL : text;
        else if (!quote && *text == '[')
            depth++;
        else if (!quote && *text == ']' && depth)
            depth--;
    }
    return text;
}

static bool take_word(const char **at, const char *word)
{
    const char *start = *at + strspn(*at, " ");
    size_t length = strlen(word);
    if (!str_starts(start, word) || (length > 1 && !strchr(" (", start[length])))
        return false;
    *at = start + length;
    return true;
}

static const struct conda_condition *parse_joined(const char **at, bool needs_all, int depth);

static const struct conda_condition *parse_operand(const char **at, int depth)
{
    if (take_word(at, "(")) {
        const struct conda_condition *inner =
            depth < DEPTH_LIMIT ? parse_joined(at, false, depth + 1) : NULL;
        return take_word(at, ")") ? inner : NULL;
    }
    const char *start = *at + strspn(*at, " ");
    struct conda_spec *spec = MEM_NEW(struct conda_spec);
    *at = find_outside(start, " ()");
    return parse_spec(str_slice(start, (size_t)(*at - start)), false, spec)
               ? MEM_COPY(&(struct conda_condition){.spec = spec})
               : NULL;
}

/* `and` binds more tightly than `or`. NULL if it cannot be read. */
static const struct conda_condition *parse_joined(const char **at, bool needs_all, int depth)
{
    struct conda_condition joined = {.needs_all = needs_all};
    do {
        const struct conda_condition *part =
            needs_all ? parse_operand(at, depth) : parse_joined(at, true, depth);
        if (!part)
            return NULL;
        list_add(&joined.parts, part);
    } while (take_word(at, needs_all ? "and" : "or"));
    return MEM_COPY(&joined);
}

static const char *unquoted(const char *value)
{
    size_t length = strlen(value);
    if (length < 2 || !strchr("\"'", *value) || value[length - 1] != *value)
        return value;
    return str_replace(str_slice(value + 1, length - 2), str_format("\\%c", *value),
                       str_slice(value, 1));
}

static bool parse_field(const char *field, bool may_have_condition, struct conda_spec *out)
{
    if (!strchr(field, '='))
        return false;
    const char *key = str_trim(str_before(field, "="));
    const char *value = unquoted(str_trim(strchr(field, '=') + 1));
    if (str_equal(key, "version"))
        out->versions = str_replace(value, " ", "");
    else if (str_equal(key, "build"))
        out->build = value;
    else if (str_equal(key, "build_number"))
        out->build_numbers = str_replace(value, " ", "");
    else if (str_equal(key, "flags"))
        out->flags = str_split(value, "[], \"'");
    else if (str_equal(key, "extras"))
        out->extras = str_split(value, "[], \"'");
    else if (str_equal(key, "when") && may_have_condition)
        return (out->when = parse_joined(&value, false, 0)) && !*str_trim(value);
    else
        return false;
    return true;
}

static bool parse_spec(const char *text, bool may_have_condition, struct conda_spec *out)
{
    *out = (struct conda_spec){text, .name = str_before(text, " [" RELATIONS)};
    struct strings words = str_split(str_before(text + strlen(out->name), "["), " ");
    out->versions = words.count ? words.items[0] : NULL;
    out->build = words.count > 1 ? words.items[1] : NULL;
    const char *at = strchr(text, '[');
    while (at && (*at == '[' || *at == ',')) {
        const char *start = at + 1;
        at = find_outside(start, ",]");
        if (!parse_field(str_slice(start, (size_t)(at - start)), may_have_condition, out))
            return false;
    }
    return *out->name && (!at || str_equal(at, "]"));
}

bool conda_spec_parse(const char *text, struct conda_spec *out)
{
    return parse_spec(str_trim(text), true, out);
}

static bool term_holds(const char *term, const char *version)
{
    size_t length = strspn(term, RELATIONS);
    const char *relation = str_slice(term, length), *bound = term + length;
    if (str_ends(bound, "*") && !strpbrk(relation, "<>")) {
        size_t stem = strlen(bound) - (str_ends(bound, ".*") ? 2 : 1);
        bool inside = !stem || version_extends(version, str_slice(bound, stem));
        return inside != (*relation == '!');
    }
    if (str_equal(relation, "="))
        return version_extends(version, bound);
    int order = version_compare(version, bound);
    const char *last_dot = strrchr(bound, '.');
    if (*relation == '~')
        return order >= 0 && last_dot &&
               version_extends(version, str_slice(bound, (size_t)(last_dot - bound)));
    if (*relation == '!')
        return order != 0;
    return order == 0 ? !length || strchr(relation, '=') : *relation == (order < 0 ? '<' : '>');
}

/* In `range`, `,` means and, and `|` means or. */
static bool is_in_range(const char *range, const char *version)
{
    struct strings choices = str_split(range, "|");
    LIST_EACH (const char, choice, &choices) {
        struct strings terms = str_split(choice, ",");
        bool all = true;
        LIST_EACH (const char, term, &terms)
            all &= term_holds(term, version);
        if (all)
            return true;
    }
    return false;
}

static bool has_flag(const cJSON *record, const char *pattern)
{
    JSON_EACH (flag, json_get(record, "flags"))
        if (cJSON_IsString(flag) && str_glob(pattern, flag->valuestring))
            return true;
    return false;
}

bool conda_spec_allows(const struct conda_spec *spec, const cJSON *record)
{
    LIST_EACH (const char, pattern, &spec->flags)
        if (!has_flag(record, pattern))
            return false;
    unsigned long long number = json_size(record, "build_number");
    return (!spec->build || str_glob(spec->build, json_text(record, "build"))) &&
           (!spec->build_numbers || is_in_range(spec->build_numbers, str_format("%llu", number))) &&
           (!spec->versions || is_in_range(spec->versions, json_text(record, "version")));
}

bool conda_condition_holds(const struct conda_condition *condition, conda_spec_test *is_met,
                           const void *context)
{
    if (condition->spec)
        return is_met(context, condition->spec);
    LIST_EACH (const struct conda_condition, part, &condition->parts)
        if (conda_condition_holds(part, is_met, context) != condition->needs_all)
            return !condition->needs_all;
    return condition->needs_all;
}
