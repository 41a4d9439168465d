#include "base/json.h"

#include "base/text.h"

enum { VALUE_LIMIT = 500000, DEPTH_LIMIT = 64 };

static void *pool_allocate(size_t size)
{
    return mem_array(1, size);
}

static void pool_keep(void *block)
{
    (void)block;
}

void json_init(void)
{
    cJSON_InitHooks(&(cJSON_Hooks){pool_allocate, pool_keep});
}

/* We need limits of our own: cJSON limits only the depth, and a value of two bytes in the text
 * takes about a hundred bytes of memory. */
bool json_within_limits(const char *text, struct err *e)
{
    long depth = 0, values = 0;
    bool quoted = false;
    for (const char *c = text; *c; c++) {
        bool opens = *c == '[' || *c == '{';
        if (c - text >= JSON_SIZE_LIMIT)
            return err_set(e, ERR_INTEGRITY, "it is over the limit of %s",
                           text_size(JSON_SIZE_LIMIT));
        if (quoted && *c == '\\' && c[1])
            c++;
        else if (*c == '"')
            quoted = !quoted;
        else if (!quoted && (*c == ']' || *c == '}'))
            depth--;
        else if (!quoted && (opens || *c == ',') && ++values > VALUE_LIMIT)
            return err_set(e, ERR_INTEGRITY, "it is over the limit of %d values", VALUE_LIMIT);
        else if (!quoted && opens && ++depth > DEPTH_LIMIT)
            return err_set(e, ERR_INTEGRITY, "it is over the limit of %d levels", DEPTH_LIMIT);
    }
    return true;
}

cJSON *json_parse(const char *text, struct err *e)
{
    if (!json_within_limits(text, e))
        return NULL;
    const char *end = text;
    cJSON *json = cJSON_ParseWithOpts(text, &end, true);
    unsigned line = 1;
    for (const char *c = text; !json && c < end; c++)
        line += *c == '\n';
    if (!json)
        err_set(e, ERR_INTEGRITY, "it is cut off, or is not JSON (line %u)", line);
    return json;
}

bool json_parse_versioned(const char *text, int newest_format, cJSON **out, struct err *e)
{
    if (!(*out = json_parse(text, e)))
        return false;
    uint64_t format = json_size(*out, "format");
    if (!format)
        return err_set(e, ERR_INTEGRITY, "it has no \"format\" number");
    if (format > (uint64_t)newest_format) {
        err_set(e, ERR_USAGE, "it has format %llu, and this version reads up to %d",
                (unsigned long long)format, newest_format);
        return err_fix(e, "use a newer ocl-setup");
    }
    return true;
}

const cJSON *json_get(const cJSON *object, const char *key)
{
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
}

const char *json_text(const cJSON *object, const char *key)
{
    const cJSON *value = json_get(object, key);
    return value && cJSON_IsString(value) ? value->valuestring : NULL;
}

uint64_t json_size(const cJSON *object, const char *key)
{
    const cJSON *value = json_get(object, key);
    if (!value || !cJSON_IsNumber(value) || !(value->valuedouble > 0 && value->valuedouble < 1e15))
        return 0;
    return (uint64_t)value->valuedouble;
}

bool json_flag(const cJSON *object, const char *key)
{
    return cJSON_IsTrue(json_get(object, key));
}

struct strings json_texts(const cJSON *array)
{
    struct strings texts = {0};
    JSON_EACH (item, array)
        if (cJSON_IsString(item))
            list_add(&texts, item->valuestring);
    return texts;
}

void json_put(cJSON *object, const char *key, const char *text)
{
    cJSON_AddItemToObject(object, key, text ? cJSON_CreateString(text) : cJSON_CreateNull());
}

void json_put_texts(cJSON *object, const char *key, const struct strings *texts)
{
    cJSON *array = cJSON_AddArrayToObject(object, key);
    LIST_EACH (const char, text, texts)
        cJSON_AddItemToArray(array, cJSON_CreateString(text));
}

cJSON *json_append_object(cJSON *array)
{
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToArray(array, object);
    return object;
}

char *json_print(const cJSON *value)
{
    return str_format("%s\n", cJSON_Print(value));
}

void json_make_printable(cJSON *json)
{
    if (cJSON_IsString(json))
        json->valuestring = text_valid_utf8(text_redact(json->valuestring));
    for (cJSON *child = json->child; child; child = child->next)
        json_make_printable(child);
}

static void print_for_diffs(const cJSON *value, int depth, struct buf *out)
{
    bool nested = false;
    JSON_EACH (item, value)
        nested |= item->child != NULL;
    if (!nested) {
        buf_adds(out, cJSON_PrintUnformatted(value));
        return;
    }
    buf_adds(out, cJSON_IsArray(value) ? "[\n" : "{\n");
    JSON_EACH (item, value) {
        buf_addf(out, "%*s", 2 * (depth + 1), "");
        if (cJSON_IsObject(value))
            buf_addf(out, "%s: ", cJSON_PrintUnformatted(cJSON_CreateString(item->string)));
        print_for_diffs(item, depth + 1, out);
        buf_adds(out, item->next ? ",\n" : "\n");
    }
    buf_addf(out, "%*s%s", 2 * depth, "", cJSON_IsArray(value) ? "]" : "}");
}

char *json_print_for_diffs(const cJSON *value)
{
    struct buf out = {0};
    print_for_diffs(value, 0, &out);
    buf_adds(&out, "\n");
    return buf_finish(&out);
}
