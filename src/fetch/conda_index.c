#include "fetch/conda_index.h"

#include "base/text.h"

#include <string.h>

enum { RECORD_LIMIT = 1 << 20, PARSED_LIMIT = 32000000, PLACE_LIMIT = 1000000 };
static const uint64_t INDEX_LIMIT = 4000000000;

/* Records of one package that follow each other: "FILE": {RECORD}, "FILE": {RECORD} */
struct place {
    uint64_t start, end;
};
LIST_TYPE(place_list, struct place);

/* Cuts {"packages": {"FILE": {RECORD}, ...}} into keys and records, a byte at a time. */
struct scanner {
    struct conda_index *index;
    struct buf key;
    uint64_t at, key_at;
    int64_t depth;
    struct place *last; /* which the next record may extend */
    const struct place_list *last_owner;
    size_t places;
    bool in_string, escaped;
};

/* A file is NAME-VERSION-BUILD.EXTENSION. */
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
        s->last = MEM_COPY((&(struct place){.start = s->key_at}));
        s->last_owner = places;
        s->places++;
        list_add(places, s->last);
    }
    s->last->end = s->at + 1;
    s->key.size = 0;
}

static void scan_byte(struct scanner *s, char c)
{
    if (s->in_string) {
        s->in_string = s->escaped || c != '"';
        s->escaped = !s->escaped && c == '\\';
        if (s->in_string && s->depth == 2)
            buf_add(&s->key, &c, 1);
    } else if (c == '"') {
        s->in_string = true;
        if (s->depth == 2) {
            s->key.size = 0;
            s->key_at = s->at;
        }
    } else if (c == '{') {
        s->depth++;
    } else if (c == '}' && --s->depth == 2) {
        note_record(s);
    } else if (c == '}' && s->depth < 2) {
        s->last = NULL;
    }
    s->at++;
}

static bool within_limits(const struct scanner *s, struct err *e)
{
    if ((s->depth > 2 ? s->at - s->key_at : s->key.size) > RECORD_LIMIT)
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
            json_put(record, "fn", record->string);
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
