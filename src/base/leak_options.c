#include "base/leak_options.h"

#include <string.h>

#define SEPARATORS " ,:\n\t\r"

static void take(struct leak_options *options, const char *written, const char *value)
{
    bool includes = str_starts(written, "include");
    if (includes && strstr(value, "/" LEAKS_FOLDER "/"))
        return;
    list_add(&options->own, written);
    options->includes |= includes;
    if (str_starts(written, "suppressions="))
        options->suppressions = *value ? value : NULL;
}

struct leak_options leak_options_parse(const char *value)
{
    struct leak_options options = {0};
    for (const char *at = value ? value : ""; *(at += strspn(at, SEPARATORS));) {
        const char *start = at + strcspn(at, "=" SEPARATORS);
        start += *start == '=';
        const char *quote = *start == '"' || *start == '\'' ? strchr(start + 1, *start) : NULL;
        const char *end = quote ? quote + 1 : start + strcspn(start, SEPARATORS);
        take(&options, str_slice(at, (size_t)(end - at)),
             quote ? str_slice(start + 1, (size_t)(quote - start - 1))
                   : str_slice(start, (size_t)(end - start)));
        at = end;
    }
    return options;
}

const char *leak_options_path(const char *name, const char *path)
{
    const char *quote = !strpbrk(path, SEPARATORS) ? "" : strchr(path, '"') ? "'" : "\"";
    return *quote && strstr(path, quote) ? NULL : str_format("%s=%s%s%s", name, quote, path, quote);
}
