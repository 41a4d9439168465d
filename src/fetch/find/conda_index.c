#include "fetch/find/conda_index.h"

#include "base/text.h"

#include <string.h>

enum { RECORD_LIMIT = 1 << 20, PARSED_LIMIT = 32000000, PLACE_LIMIT = 1000000 };
enum { LONGEST_KEY = 1024 };
static const uint64_t INDEX_LIMIT = 4000000000;

/* Records of one package that follow each other: "KEY": {RECORD}, "KEY": {RECORD} */
struct place {
    uint64_t start, end;
    const char *extension; /* to append to a key, to get the name of its file */
};
LIST_TYPE(place_list, struct place);

/* Finds the records in these objects, a byte at a time, and skips all else:
 *     {"packages": {"FILE": {RECORD}}, "packages.conda": {"FILE": {RECORD}},
 *      "v3": {"EXTENSION": {"FILE WITHOUT IT": {RECORD}}}} */
struct scanner {
    struct conda_index *index;
    struct buf key; /* the last string outside a record, or its start */
    uint64_t at, key_at;
    int64_t depth;
    int64_t group_depth;   /* of the keys in an object of records; 0 outside one */
    const char *extension; /* of that object */
    struct place *last;    /* the last place noted, which the next record may extend */
    const struct place_list *last_owner;
    size_t places;
    bool in_string, escaped, in_v3;
};

/* Cuts NAME-VERSION-BUILD.EXTENSION to NAME. */
static bool cut_to_name(char *file)
{
    for (int part = 0; part < 2; part++) {
        char *dash = strrchr(file, '-');
        if (!dash)
            return false;
        *dash = '\0';
    }
    return true;
}

static void note_record(struct scanner *s)
{
    if (!s->key.size || !cut_to_name(s->key.data)) {
        s->last = NULL;
        return;
    }
    struct place_list *places = map_get(&s->index->places, s->key.data);
    if (!places)
        map_add(&s->index->places, str_copy(s->key.data), places = MEM_NEW(struct place_list));
    if (!s->last || s->last_owner != places || s->at - s->last->start > RECORD_LIMIT) {
        s->last = MEM_COPY((&(struct place){s->key_at, .extension = s->extension}));
        s->last_owner = places;
        s->places++;
        list_add(places, s->last);
    }
    s->last->end = s->at + 1;
    s->key.size = 0;
}

static bool in_record(const struct scanner *s)
{
    return s->group_depth && s->depth > s->group_depth;
}

static bool key_is(const struct scanner *s, const char *text)
{
    return s->key.size && str_equal(s->key.data, text);
}

/* The `extension` for the object that begins here; NULL unless it holds records that we can use. */
static const char *group_extension(const struct scanner *s)
{
    if (s->depth == 2)
        return key_is(s, "packages") || key_is(s, "packages.conda") ? "" : NULL;
    if (s->depth != 3 || !s->in_v3)
        return NULL;
    return key_is(s, "conda") ? ".conda" : key_is(s, "tar.bz2") ? ".tar.bz2" : NULL;
}

static void begin_value(struct scanner *s, bool is_object)
{
    s->depth++;
    if (s->group_depth)
        return;
    if (s->depth == 2)
        s->in_v3 = is_object && key_is(s, "v3");
    if (is_object && (s->extension = group_extension(s)))
        s->group_depth = s->depth;
    s->key.size = 0;
}

static void end_value(struct scanner *s)
{
    if (--s->depth < s->group_depth) {
        s->group_depth = 0;
        s->last = NULL;
    } else if (s->group_depth && s->depth == s->group_depth) {
        note_record(s);
    }
}

static void scan_byte(struct scanner *s, char c)
{
    if (s->in_string) {
        s->in_string = s->escaped || c != '"';
        s->escaped = !s->escaped && c == '\\';
        if (s->in_string && !in_record(s) && s->key.size < LONGEST_KEY)
            buf_add(&s->key, &c, 1);
    } else if (c == '"') {
        s->in_string = true;
        if (!in_record(s)) {
            s->key.size = 0;
            s->key_at = s->at;
        }
    } else if (c == '{' || c == '[') {
        begin_value(s, c == '{');
    } else if (c == '}' || c == ']') {
        end_value(s);
    }
    s->at++;
}

static bool within_limits(const struct scanner *s, struct err *e)
{
    if (in_record(s) && s->at - s->key_at > RECORD_LIMIT)
        return err_set(e, ERR_INTEGRITY, "a record is over the size limit of %s",
                       text_size(RECORD_LIMIT));
    if (s->places > PLACE_LIMIT)
        return err_set(e, ERR_INTEGRITY, "it is over the limit of %d packages", PLACE_LIMIT);
    return s->at <= INDEX_LIMIT ||
           err_set(e, ERR_INTEGRITY, "it is over the size limit of %s", text_size(INDEX_LIMIT));
}

bool conda_index_scan(struct stream *repodata, struct fs_output *copy, struct conda_index *out,
                      struct err *e)
{
    struct scanner scanner = {.index = out};
    const void *data = NULL;
    size_t size = 0;
    bool ok;
    *out = (struct conda_index){0};
    while ((ok = repodata->read(repodata, &data, &size, e)) && size) {
        for (size_t i = 0; i < size; i++)
            scan_byte(&scanner, ((const char *)data)[i]);
        if (!(ok = within_limits(&scanner, e) && (!copy || fs_put(copy, data, size, e))))
            break;
    }
    buf_release(&scanner.key);
    return ok;
}

bool conda_index_records(struct conda_index *index, const char *name, struct json_list *records,
                         struct err *e)
{
    const struct place_list *places = map_get(&index->places, name);
    for (size_t i = 0; places && i < places->count; i++) {
        const struct place *place = places->items[i];
        size_t size = (size_t)(place->end - place->start);
        if ((index->parsed += size) > PARSED_LIMIT)
            return err_set(e, ERR_INTEGRITY,
                           "the records that we need are over the size limit of %s",
                           text_size(PARSED_LIMIT));
        const char *text = str_format("{%.*s}", (int)size, index->text.data + place->start);
        const cJSON *group = json_parse(text, &(struct err){0});
        for (cJSON *record = group ? group->child : NULL; record; record = record->next) {
            if (!str_equal(json_text(record, "name"), name) || !json_text(record, "version") ||
                !json_text(record, "build"))
                continue;
            json_put(record, "fn", str_format("%s%s", record->string, place->extension));
            list_add(records, record);
        }
    }
    return true;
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
