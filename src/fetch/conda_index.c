#include "fetch/conda_index.h"

#include "base/text.h"

#include <string.h>

enum { RECORD_LIMIT = 1 << 20, WANTED_LIMIT = 32000000 };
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

static bool within_limits(const struct splitter *splitter, uint64_t total, struct err *e)
{
    if (splitter->key.size + splitter->record.size > RECORD_LIMIT)
        return err_set(e, ERR_INTEGRITY, "a record is over the size limit of %s",
                       text_size(RECORD_LIMIT));
    if (splitter->kept > WANTED_LIMIT)
        return err_set(e, ERR_INTEGRITY, "the records that we need are over the size limit of %s",
                       text_size(WANTED_LIMIT));
    return total <= INDEX_LIMIT ||
           err_set(e, ERR_INTEGRITY, "it is over the size limit of %s", text_size(INDEX_LIMIT));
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
        if (!(ok = within_limits(&splitter, total += size, e)))
            break;
    }
    buf_release(&splitter.key);
    buf_release(&splitter.record);
    return ok;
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
