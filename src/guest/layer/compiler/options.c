#include "guest/layer/compiler/options.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

const char *options_end_of_word(const char *word)
{
    for (bool is_quoted = false; *word && (is_quoted || !strchr(OPTION_SPACES, *word)); word++)
        is_quoted ^= *word == '"';
    return word;
}

/* Returns the start of the option, and sets `value` to the start of its value. */
static const char *find(const char **rest, const char *prefix, bool takes_value, const char **value)
{
    for (const char *word; *(word = *rest + strspn(*rest, OPTION_SPACES));) {
        *rest = options_end_of_word(word);
        if (!text_starts(word, prefix))
            continue;
        *value = word + strlen(prefix);
        if (takes_value && *value == *rest) {
            *value += strspn(*value, OPTION_SPACES);
            *rest = options_end_of_word(*value);
        }
        return word;
    }
    return NULL;
}

bool options_next(const char **rest, const char *prefix, bool takes_value, struct text *value)
{
    const char *start = NULL;
    if (!find(rest, prefix, takes_value, &start))
        return false;
    value->size = 0;
    text_add_bytes(value, "", 0);
    for (; start < *rest; start++)
        text_add_bytes(value, start, *start != '"');
    return true;
}

void options_erase(char *options, const char *prefix, bool takes_value)
{
    const char *rest = options, *value = NULL;
    for (const char *start; (start = find(&rest, prefix, takes_value, &value));)
        memset(options + (start - options), ' ', (size_t)(rest - start));
}

unsigned options_language(const char *options)
{
    struct text value = {0};
    unsigned language = 0;
    while (options_next(&options, "-cl-std=", false, &value)) {
        bool is_version = value.size == strlen("CL1.2") && text_starts(value.data, "CL") &&
                          isdigit((unsigned char)value.data[2]) && value.data[3] == '.';
        language = is_version ? text_version(value.data) : OTHER_LANGUAGE;
    }
    free(value.data);
    return language;
}
