#include "guest/layer/cache/own_files.h"

#include "guest/layer/cache/folder.h"
#include "guest/layer/cache/parts.h"
#include "guest/layer/cache/system_files.h"
#include "guest/layer/settings.h"
#include "guest/layer/system.h"
#include "guest/layer/table.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define ALIAS "alias"

/* Looking for new files takes at most 1/LOOKING_SHARE of the time. The shortest pause between two
 * looks, in seconds, is less than the runtime needs to compile anything. */
enum { LOOKING_SHARE = 50 };
static const double SHORTEST_PAUSE = 0.01;

/* An entry that this process has loaded or made. Its paths are relative to `top` and start with a
 * slash. Each file is a part of the entry, named by such a path. */
struct tracked {
    struct node node;
    struct tracked *earlier;
    struct digest key;
    struct text folders; /* each followed by a NUL */
    struct text others;  /* its parts other than files */
    uint64_t state;      /* a hash of its files when it was last stored or restored */
};

static _Atomic double next_look;
static const char *top; /* the private folder; NULL if the runtime uses its usual one */

/* Under LOCK_CACHE_FILES */
static struct table entries, kntops;
static struct tracked *latest;

#define EACH_PATH(path, list)                                                                      \
    for (const char *path = (list)->data; (list)->size && path < (list)->data + (list)->size;      \
         path += strlen(path) + 1) /* NOLINT(bugprone-macro-parentheses) */

static char *full_path(const char *path)
{
    struct text full = {0};
    text_add(&full, "%s%s", top, path);
    return full.data;
}

static bool exists(const char *full)
{
    struct text nothing = {0};
    bool is_there = system_read_file(full, 0, &nothing, &(uint64_t){0}) != FILE_IS_ABSENT;
    free(nothing.data);
    return is_there;
}

static bool is_known(const char *folder)
{
    return table_find(&kntops, table_key(folder, strlen(folder)));
}

static void add_folder(struct text *folders, const char *folder)
{
    if (!is_known(folder))
        table_add(&kntops, zeroed(sizeof(struct node)), table_key(folder, strlen(folder)));
    text_add_bytes(folders, folder, strlen(folder) + 1);
}

static void find_new_folders(const struct listed *item, void *folders)
{
    const char *path = item->path + strlen(top);
    struct text mark = {0};
    if (!item->is_folder || is_known(path))
        return;
    text_add(&mark, "%s/%s", item->path, settings.cache.own.entry_file);
    if (exists(mark.data))
        add_folder(folders, path);
    else
        system_list(item->path, find_new_folders, folders);
    free(mark.data);
}

struct walk {
    uint64_t state;       /* a hash of the files' names and sizes, in any order */
    struct text *content; /* if set, receives the files as parts */
};

static void walk_item(const struct listed *item, void *context)
{
    struct walk *walk = context;
    const char *path = item->path + strlen(top);
    struct text bytes = {0};
    if (item->is_folder) {
        system_list(item->path, walk_item, walk);
        return;
    }
    walk->state += table_key(path, strlen(path)) * (2 * item->size + 1);
    if (walk->content &&
        system_read_file(item->path, SIZE_MAX, &bytes, &(uint64_t){0}) == FILE_IS_READ)
        parts_add(walk->content, path, bytes.data, bytes.size);
    free(bytes.data);
}

static uint64_t walk_files(const struct tracked *entry, struct text *content)
{
    struct walk walk = {0, content};
    EACH_PATH (folder, &entry->folders) {
        char *full = full_path(folder);
        system_list(full, walk_item, &walk);
        free(full);
    }
    return walk.state;
}

/* Whether this is the `entry_file`. The runtime takes a folder that has it to be complete, so it is
 * restored last. */
static bool is_mark(const char *path)
{
    return strcmp(strrchr(path, '/') + 1, settings.cache.own.entry_file) == 0;
}

static bool is_file(const struct part *part)
{
    return *part->name == '/' && !strstr(part->name, "/../");
}

static bool restore_file(const struct part *part)
{
    char *full = full_path(part->name);
    bool ok = exists(full) || system_replace_file(full, part->bytes, part->size);
    free(full);
    return ok;
}

static void set_others(struct tracked *entry, const struct text *content)
{
    entry->others.size = 0;
    for (struct part part = {0}; parts_next(content, &part);)
        if (*part.name != '/')
            parts_add(&entry->others, part.name, part.bytes, part.size);
}

static bool link_alias(const char *alias, const char *folder)
{
    char *from = full_path(alias), *to = full_path(folder);
    bool ok = system_link_folder(from, to);
    free(from), free(to);
    return ok;
}

static bool restore(struct tracked *entry, const struct text *content)
{
    const struct part alias = parts_find(content, ALIAS);
    for (struct part part = {0}; parts_next(content, &part);)
        if (is_file(&part) && !is_mark(part.name) && !restore_file(&part))
            return false;
    for (struct part part = {0}; parts_next(content, &part);) {
        if (!is_file(&part) || !is_mark(part.name))
            continue;
        if (!restore_file(&part))
            return false;
        char *folder = text_copy(part.name, (size_t)(strrchr(part.name, '/') - part.name));
        add_folder(&entry->folders, folder);
        free(folder);
    }
    entry->state = walk_files(entry, NULL);
    return !alias.size || (entry->folders.size && link_alias(alias.bytes, entry->folders.data));
}

static bool is_within(const struct tracked *entry, const char *path)
{
    EACH_PATH (folder, &entry->folders)
        if (text_starts(path, folder) && path[strlen(folder)] == '/')
            return true;
    return false;
}

/* First merges in the stored entry, since another process may have added code for other launches of
 * the same program. */
static bool store(struct tracked *entry)
{
    struct text content = {0};
    folder_load(&entry->key, &content);
    for (struct part part = {0}; parts_next(&content, &part);)
        if (is_file(&part) && is_within(entry, part.name))
            restore_file(&part);
    content.size = 0;
    text_add_bytes(&content, entry->others.data, entry->others.size);
    entry->state = walk_files(entry, &content);
    bool ok = folder_store(&entry->key, &content);
    free(content.data);
    return ok;
}

static void store_changes(void)
{
    double looking = 0;
    system_lock(LOCK_CACHE_FILES);
    for (struct tracked *entry = latest; entry; entry = entry->earlier) {
        double start = system_seconds();
        bool has_changed = walk_files(entry, NULL) != entry->state;
        looking += system_seconds() - start;
        if (has_changed)
            store(entry);
    }
    next_look = system_seconds() + SHORTEST_PAUSE + LOOKING_SHARE * looking;
    system_unlock(LOCK_CACHE_FILES);
}

void own_files_look(void)
{
    if (system_seconds() >= next_look)
        store_changes();
}

void own_files_restore(const struct digest *key, struct text *others)
{
    struct text content = {0};
    system_lock(LOCK_CACHE_FILES);
    struct tracked *entry = table_find(&entries, table_key(key, sizeof *key));
    /* Of two parts with one name, the first counts. */
    if (entry)
        parts_add_seconds(others, 0);
    if (!entry) {
        entry = zeroed(sizeof *entry);
        *entry = (struct tracked){.earlier = latest, *key};
        table_add(&entries, &entry->node, table_key(key, sizeof *key));
        latest = entry;
        if (folder_load(key, &content) && restore(entry, &content))
            set_others(entry, &content);
    }
    if (entry->others.size)
        text_add_bytes(others, entry->others.data, entry->others.size);
    system_unlock(LOCK_CACHE_FILES);
    free(content.data);
}

struct text own_files_take_new(void)
{
    struct text folders = {0};
    system_lock(LOCK_CACHE_FILES);
    system_list(top, find_new_folders, &folders);
    system_unlock(LOCK_CACHE_FILES);
    return folders;
}

bool own_files_read_code(const char *folder, struct text *code)
{
    struct text path = {0};
    text_add(&path, "%s%s/%s", top, folder, settings.cache.own.entry_file);
    bool ok = system_read_file(path.data, SIZE_MAX, code, &(uint64_t){0}) == FILE_IS_READ;
    free(path.data);
    return ok;
}

bool own_files_add_alias(const char *alias, const char *folder, struct text *others)
{
    parts_add(others, ALIAS, alias, strlen(alias) + 1);
    return link_alias(alias, folder);
}

bool own_files_keep(const struct digest *key, const struct text *folders, const struct text *others)
{
    system_lock(LOCK_CACHE_FILES);
    struct tracked *entry = table_find(&entries, table_key(key, sizeof *key));
    entry->folders.size = 0;
    text_add_bytes(&entry->folders, folders->data, folders->size);
    set_others(entry, others);
    bool ok = store(entry);
    system_unlock(LOCK_CACHE_FILES);
    return ok;
}

static bool is_turned_off(void)
{
    const struct lines *off = &settings.cache.own.off;
    for (size_t i = 0; i < off->count; i++) {
        char *name = text_copy(off->items[i], strcspn(off->items[i], "="));
        const char *value = getenv(name);
        bool is_off = value && strcmp(value, off->items[i] + strlen(name) + 1) == 0;
        free(name);
        if (is_off)
            return true;
    }
    return false;
}

/* The folder lies inside the runtime's usual cache folder, so code can be loaded from it whenever
 * it could from there. */
const char *own_files_open(void)
{
    const struct lines *places = &settings.cache.own.places;
    struct text parent = {0};
    for (size_t i = 0; !parent.data && i < places->count; i++) {
        const char *place = places->items[i], *rest = place + strcspn(place, "/");
        char *name = *place == '$' ? text_copy(place + 1, (size_t)(rest - place) - 1) : NULL;
        const char *start = name ? getenv(name) : "";
        if (start && (*start || !name))
            text_add(&parent, "%s%s", start, rest);
        free(name);
    }
    top = parent.data && !is_turned_off() ? system_make_own_folder(parent.data) : NULL;
    free(parent.data);
    if (top)
        atexit(store_changes);
    return top;
}
