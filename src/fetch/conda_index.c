#include "fetch/conda_index.h"

#include <string.h>

enum { RECORD_LIMIT = 1 << 20, WANTED_LIMIT = 32000000, SOLVER_STEPS = 500 };
static const uint64_t INDEX_LIMIT = 4000000000;

/* Cuts {"packages": {"FILE": {RECORD}, ...}} into keys and records, a byte at a time. */
struct splitter {
    const struct strings *patterns;
    struct json_list *records;
    struct buf key, record;
    int64_t depth;
    size_t kept;
    bool in_string, escaped, wanted;
};

/* A file is NAME-VERSION-BUILD.EXTENSION. */
static bool file_wanted(const struct strings *patterns, char *file)
{
    char *build = strrchr(file, '-'), *version = build;
    while (version && version > file && *--version != '-')
        continue;
    if (!version || version == file)
        return false;
    *version = '\0';
    bool wanted = str_glob_any(patterns, file);
    *version = '-';
    return wanted;
}

static void split_byte(struct splitter *s, char c)
{
    if (s->wanted)
        buf_add(&s->record, &c, 1);
    if (s->in_string) {
        s->in_string = s->escaped || c != '"';
        s->escaped = !s->escaped && c == '\\';
        if (s->in_string && s->depth == 2)
            buf_add(&s->key, &c, 1);
    } else if (c == '"') {
        s->in_string = true;
        if (s->depth == 2)
            s->key.size = 0;
    } else if (c == '{' && ++s->depth == 3) {
        s->wanted = s->key.size && file_wanted(s->patterns, s->key.data);
        s->record.size = 0;
        buf_add(&s->record, &c, 1);
    } else if (c == '}' && s->depth-- == 3 && s->wanted) {
        s->wanted = false;
        s->kept += s->record.size;
        cJSON *record = json_parse(s->record.data, &(struct err){0});
        if (json_text(record, "name") && json_text(record, "version") &&
            json_text(record, "build")) {
            json_put(record, "fn", s->key.data);
            list_add(s->records, record);
        }
    }
}

bool conda_index_read(struct stream *repodata, const struct strings *patterns,
                      struct json_list *records, struct err *e)
{
    struct splitter splitter = {.patterns = patterns, .records = records};
    const void *data = NULL;
    size_t size = 0;
    uint64_t total = 0;
    bool ok;
    while ((ok = repodata->read(repodata, &data, &size, e)) && size) {
        for (size_t i = 0; i < size; i++)
            split_byte(&splitter, ((const char *)data)[i]);
        if (splitter.key.size + splitter.record.size > RECORD_LIMIT ||
            splitter.kept > WANTED_LIMIT || (total += size) > INDEX_LIMIT) {
            ok = err_set(e, ERR_INTEGRITY,
                         "the channel's repodata.json, or a record in it, is over the size limit");
            break;
        }
    }
    buf_release(&splitter.key);
    buf_release(&splitter.record);
    return ok;
}

static bool term_holds(const char *term, const char *version)
{
    size_t length = strspn(term, "<>=!");
    const char *relation = str_slice(term, length), *bound = term + length;
    if (str_ends(bound, "*") && !strpbrk(relation, "<>")) {
        size_t stem = strlen(bound) - (str_ends(bound, ".*") ? 2 : 1);
        bool inside = !stem || version_extends(version, str_slice(bound, stem));
        return inside != (*relation == '!');
    }
    int order = version_compare(version, bound);
    if (*relation == '!')
        return order != 0;
    return order == 0 ? !length || strchr(relation, '=') : *relation == (order < 0 ? '<' : '>');
}

LIST_TYPE(spec_list, const struct strings);

/* `spec` is "NAME [VERSIONS [BUILD]]"; in VERSIONS, `,` means and, `|` means or. */
static bool spec_allows(const struct strings *spec, const cJSON *record)
{
    if (spec->count < 2 || !str_equal(spec->items[0], json_text(record, "name")))
        return true;
    if (spec->count > 2 && !str_glob(spec->items[2], json_text(record, "build")))
        return false;
    struct strings choices = str_split(spec->items[1], "|");
    LIST_EACH (const char, choice, &choices) {
        struct strings terms = str_split(choice, ",");
        bool all = true;
        LIST_EACH (const char, term, &terms)
            all &= term_holds(term, json_text(record, "version"));
        if (all)
            return true;
    }
    return false;
}

static bool is_newer(const cJSON *a, const cJSON *b)
{
    int order = version_compare(json_text(a, "version"), json_text(b, "version"));
    return order ? order > 0 : json_size(a, "build_number") >= json_size(b, "build_number");
}

/* The best record for a name. `known` tells whether the channel has that name at all. */
static const cJSON *best_record(const struct json_list *records, const struct spec_list *specs,
                                const char *name, bool *known)
{
    const cJSON *best = NULL;
    LIST_EACH (const cJSON, record, records) {
        bool allowed = str_equal(json_text(record, "name"), name);
        *known |= allowed;
        LIST_EACH (const struct strings, spec, specs)
            allowed = allowed && spec_allows(spec, record);
        if (allowed && (!best || is_newer(record, best)))
            best = record;
    }
    return best;
}

static void add_spec(struct spec_list *specs, struct strings *seen, const char *text)
{
    struct strings *spec = MEM_NEW(struct strings);
    *spec = str_split(text, " ");
    if (spec->count && !str_listed(seen, text)) {
        list_add(seen, text);
        list_add(specs, spec);
    }
}

struct json_list conda_solve(const struct json_list *records, const struct strings *seeds,
                             const char *version)
{
    struct spec_list specs = {0};
    struct strings seen = {0};
    LIST_EACH (const char, seed, seeds)
        add_spec(&specs, &seen, str_format("%s ==%s", seed, version));
    /* Choose for each name in turn; start again whenever a choice brings new constraints. */
    for (int step = 0; step < SOLVER_STEPS; step++) {
        struct json_list chosen = {0};
        struct strings names = {0};
        size_t count = specs.count;
        for (size_t i = 0; i < count && count == specs.count; i++) {
            const char *name = specs.items[i]->items[0];
            if (str_listed(&names, name))
                continue;
            list_add(&names, name);
            bool known = i < seeds->count;
            const cJSON *record = best_record(records, &specs, name, &known);
            if (!record && known)
                return (struct json_list){0};
            if (record)
                list_add(&chosen, record);
            struct strings depends = json_texts(json_get(record, "depends"));
            LIST_EACH (const char, text, &depends)
                add_spec(&specs, &seen, text);
        }
        if (count == specs.count)
            return chosen;
    }
    return (struct json_list){0};
}

struct package *conda_package(const cJSON *record)
{
    struct package *package = MEM_NEW(struct package);
    *package = (struct package){
        .name = json_text(record, "name"),
        .version = json_text(record, "version"),
        .build = json_text(record, "build"),
        .file = json_text(record, "fn"),
        .sha256 = json_text(record, "sha256"),
        .size = json_size(record, "size"),
    };
    return package;
}
