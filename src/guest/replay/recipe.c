#include "guest/replay/recipe.h"

#include "guest/layer/table.h"

#include <ctype.h>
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

/* Reads a header from the disk. Returns the hash that its content had when the program was
 * built. */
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

/* Whether `has` returns true for any source or header. */
static bool any_text(const struct job *job, bool (*has)(const char *source, const char *what),
                     const char *what)
{
    struct text content = {0};
    bool found = false;
    EACH_UNIT (unit, job) {
        found |= has(recipe_find(job, unit, RECIPE_SOURCE, NULL), what);
        EACH_PART (part, job, unit, RECIPE_HEADER)
            found |= has(part, what);
        EACH_PART (part, job, unit, RECIPE_FILE) {
            read_header(job, unit, part, &content);
            found |= has(content.data, what);
        }
    }
    free(content.data);
    return found;
}

static bool has_text(const char *source, const char *text)
{
    return strstr(source, text);
}

bool recipe_mentions(const struct job *job, const char *text)
{
    return any_text(job, has_text, text);
}

static bool is_letter(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

/* A declaration has two words on one line before its bracket, and an access has one. */
static bool has_two_words_before(const char *source, const char *mark)
{
    for (const char *at = source; (at = strstr(at, mark)); at++) {
        const char *end = at, *name;
        while (end > source && isblank((unsigned char)end[-1]))
            end--;
        for (name = end; name > source && is_letter(name[-1]);)
            name--;
        const char *before = name;
        while (before > source && isblank((unsigned char)before[-1]))
            before--;
        if (name < end && before > source && is_letter(before[-1]))
            return true;
    }
    return false;
}

bool recipe_may_declare_array(const struct job *job)
{
    return any_text(job, has_two_words_before, "[");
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

static bool ends_with_names(const char *path, const char *names)
{
    const char *end = strlen(path) >= strlen(names) ? path + strlen(path) - strlen(names) : NULL;
    return end && strcmp(end, names) == 0 && (end == path || end[-1] == '/' || *names == '/');
}

bool recipe_read_file(const struct job *job, const char *name, struct text *text, struct text *path)
{
    const char *number = strstr(name, UNIT_NAME);
    const char *source = number ? recipe_find(job, strtoul(number + strlen(UNIT_NAME), NULL, 10),
                                              RECIPE_SOURCE, NULL)
                                : NULL;
    EACH_UNIT (unit, job) {
        EACH_PART (part, job, unit, RECIPE_HEADER_NAME)
            if (!source && ends_with_names(name, part))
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
