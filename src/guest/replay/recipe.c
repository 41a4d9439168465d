#include "guest/replay/recipe.h"

#include "guest/layer/table.h"

#include <stdlib.h>
#include <string.h>

#define EACH_UNIT(unit, job)                                                                       \
    for (size_t unit = 0; recipe_find(job, unit, RECIPE_SOURCE, NULL); (unit)++)
#define EACH_PART(part, job, unit, tag)                                                            \
    for (const char *(part) = NULL; ((part) = recipe_find(job, unit, tag, part));)

const char *recipe_find(const struct job *job, size_t unit, enum recipe_tag tag, const char *after)
{
    const char *start = job_at(job, job->recipe), *end = start + job->recipe.size;
    size_t units = 0;
    for (const char *part = start, *stop; (stop = memchr(part, '\0', (size_t)(end - part)));
         part = stop + 1) {
        units += *part == RECIPE_SOURCE;
        if (units == unit + 1 && *part == (char)tag && (!after || part > after))
            return part + 1;
    }
    return NULL;
}

static void add_path(struct text *path, const struct job *job, size_t unit, const char *name)
{
    path->size = 0;
    if (*name != '/')
        text_add(path, "%s/", recipe_find(job, unit, RECIPE_FOLDER, NULL));
    text_add(path, "%s", name);
}

/* Gives the key that the header had. */
static uintptr_t read_header(const struct job *job, size_t unit, const char *part,
                             struct text *content)
{
    struct text path = {0};
    char *name = NULL;
    uintptr_t key = strtoull(part, &name, 16);
    add_path(&path, job, unit, name + 1);
    content->size = 0;
    text_add(content, "%s", "");
    text_add_file(content, path.data);
    free(path.data);
    return key;
}

bool recipe_mentions(const struct job *job, const char *text)
{
    struct text content = {0};
    bool found = false;
    EACH_UNIT (unit, job) {
        found |= strstr(recipe_find(job, unit, RECIPE_SOURCE, NULL), text) != NULL;
        EACH_PART (part, job, unit, RECIPE_HEADER)
            found |= strstr(part, text) != NULL;
        EACH_PART (part, job, unit, RECIPE_FILE) {
            read_header(job, unit, part, &content);
            found |= strstr(content.data, text) != NULL;
        }
    }
    free(content.data);
    return found;
}

const char *recipe_changed_file(const struct job *job)
{
    struct text content = {0};
    const char *changed = NULL;
    EACH_UNIT (unit, job) {
        EACH_PART (part, job, unit, RECIPE_FILE) {
            uintptr_t key = read_header(job, unit, part, &content);
            if (key != table_key(content.data, content.size))
                changed = strchr(part, ' ') + 1;
        }
    }
    free(content.data);
    return changed;
}

static bool ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

bool recipe_read_file(const struct job *job, const char *name, struct text *text, struct text *path)
{
    const char *number = strstr(name, UNIT_NAME);
    const char *source = number ? recipe_find(job, strtoul(number + strlen(UNIT_NAME), NULL, 10),
                                              RECIPE_SOURCE, NULL)
                                : NULL;
    EACH_UNIT (unit, job) {
        EACH_PART (part, job, unit, RECIPE_HEADER_NAME)
            if (!source && ends_with(name, part))
                source = recipe_find(job, unit, RECIPE_HEADER, part);
    }
    if (source) {
        text_add(text, "%s", source);
        return true;
    }
    EACH_UNIT (unit, job) {
        add_path(path, job, unit, name);
        char *real = realpath(path->data, NULL);
        path->size = 0;
        text_add(path, "%s", real ? real : "");
        free(real);
        if (path->size && text_add_file(text, path->data))
            return true;
    }
    return false;
}
