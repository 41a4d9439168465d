/* Reading and writing JSON through cJSON, with its nodes in the pool. */
#ifndef BASE_JSON_H
#define BASE_JSON_H

#include "base/err.h"

#include <cjson/cJSON.h>
#include <stdint.h>

LIST_TYPE(json_list, const cJSON);

/* Call once, before any other use of cJSON. */
void json_init(void);

enum { JSON_SIZE_LIMIT = 16000000 };

/* Fails with ERR_INTEGRITY if the text is too large, too deep or has too many values. The error
 * names the limit. */
bool json_within_limits(const char *text, struct err *e);

/* NULL if it is not JSON, or is over those limits. */
cJSON *json_parse(const char *text, struct err *e);

/* Parses a stored file and checks that its "format" is one that this version reads. */
bool json_parse_versioned(const char *text, int newest_format, cJSON **out, struct err *e);

/* The getters accept a NULL object. For a missing field they return NULL, 0, false or an empty
 * list. */
const cJSON *json_get(const cJSON *object, const char *key);
const char *json_text(const cJSON *object, const char *key);
uint64_t json_size(const cJSON *object, const char *key);
bool json_flag(const cJSON *object, const char *key);
struct strings json_texts(const cJSON *array);

/* A NULL text becomes null. */
void json_put(cJSON *object, const char *key, const char *text);
void json_put_texts(cJSON *object, const char *key, const struct strings *texts);
cJSON *json_append_object(cJSON *array);

/* Indented, with a final newline. */
char *json_print(const cJSON *value);

/* Prints each innermost object or array on one line, so that a change is one line of a diff. */
char *json_print_for_diffs(const cJSON *value);

/* Hides credentials in every string, and replaces bytes that are not UTF-8. */
void json_make_printable(cJSON *json);

#define JSON_EACH(name, container)                                                                 \
    for (const cJSON *name##_in = (container), *name = name##_in ? name##_in->child : NULL; name;  \
         name = name->next)

#endif
