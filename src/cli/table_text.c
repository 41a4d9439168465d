#include "cli/table.h"

#include <string.h>

/* NAME@MAJOR for the newest major version before the default one. */
static const char *older(const struct runtime *runtime)
{
    const char *newest = NULL, *major = NULL;
    LIST_EACH (const struct release, release, &runtime->releases) {
        if (str_equal(major, newest))
            major = str_before(release->version, ".");
        newest = newest ? newest : major;
    }
    return major ? str_format("%s@%s", runtime->name, major) : runtime->name;
}

const char *table_text(const char *text)
{
    struct strings targets = target_names(), names = {0}, libraries = {0};
    struct catalog catalog;
    text = str_replace(text ? text : "", "{targets}", str_join(&targets, " "));
    if (!strchr(text, '{') || !catalog_parse(catalog_builtin(), &catalog, &(struct err){0}))
        return text;
    LIST_EACH (const struct runtime, runtime, &catalog.runtimes)
        list_add(&names, runtime->name);
    LIST_EACH (const struct runtime, addon, &catalog.addons)
        if (is_library(addon))
            list_add(&libraries, addon->name);
    const struct runtime *first = catalog.runtimes.items[0];
    const struct runtime *second = catalog.runtimes.items[catalog.runtimes.count > 1];
    const char *const words[][2] = {
        {"{runtimes}", str_join(&names, ", ")},
        {"{libraries}", str_join(&libraries, ", ")},
        {"{first}", first->name},
        {"{second}", second->name},
        {"{first@older}", older(first)},
        {"{second@older}", older(second)},
    };
    for (size_t i = 0; i < COUNT(words); i++)
        text = str_replace(text, words[i][0], words[i][1]);
    return text;
}
