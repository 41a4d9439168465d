#include "guest/layer/cache/folder.h"

#include "guest/layer/cache/system_files.h"
#include "guest/layer/settings.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* The file KERNELS_TALLY has one byte for each block that was stored. So its length is an upper
 * bound on the cache's size, and the folder is walked only when that passes the limit. */
enum { BLOCK = 4096 };
enum { SHARD_LENGTH = 2, PERCENT_KEPT = 80 };

struct stored {
    uint64_t used_at, blocks;
    size_t path; /* where it starts in `paths` */
};

struct survey {
    struct text files, paths; /* the first is an array of struct stored */
};

static uint64_t blocks_of(uint64_t size)
{
    return (size + BLOCK - 1) / BLOCK;
}

static char *path_of(const struct digest *key)
{
    struct text path = {0};
    const struct digest_name name = hash_name(key);
    text_add(&path, "%s/%.*s/%s", settings.cache.folder, SHARD_LENGTH, name.text,
             name.text + SHARD_LENGTH);
    return path.data;
}

static char *tally_path(void)
{
    struct text path = {0};
    text_add(&path, "%s/" KERNELS_TALLY, settings.cache.folder);
    return path.data;
}

/* A temporary file that a killed process left behind counts too, so it is removed when it is the
 * oldest. */
static void survey_file(const struct listed *item, void *context)
{
    struct survey *survey = context;
    const struct stored file = {item->changed_at, blocks_of(item->size), survey->paths.size};
    const char *path = item->path + strlen(settings.cache.folder);
    if (item->is_folder)
        return;
    text_add_bytes(&survey->files, &file, sizeof file);
    text_add_bytes(&survey->paths, path, strlen(path) + 1);
}

static void survey_shard(const struct listed *item, void *survey)
{
    if (item->is_folder && strlen(item->name) == SHARD_LENGTH)
        system_list(item->path, survey_file, survey);
}

static int oldest_first(const void *a, const void *b)
{
    const struct stored *x = a, *y = b;
    return (x->used_at > y->used_at) - (x->used_at < y->used_at);
}

/* Removes the least recently used entries. It goes well below the limit, so that the next walk is
 * far off. */
static void trim(const char *tally)
{
    struct survey survey = {0};
    struct text path = {0};
    uint64_t total = 0, most = settings.cache.limit / BLOCK;
    system_list(settings.cache.folder, survey_shard, &survey);
    struct stored *files = (struct stored *)survey.files.data;
    size_t count = survey.files.size / sizeof *files;
    for (size_t i = 0; i < count; i++)
        total += files[i].blocks;
    if (count)
        qsort(files, count, sizeof *files, oldest_first);
    for (size_t i = 0; i + (total <= most) < count && total > most * PERCENT_KEPT / 100; i++) {
        path.size = 0;
        text_add(&path, "%s%s", settings.cache.folder, survey.paths.data + files[i].path);
        total -= system_remove_file(path.data) ? files[i].blocks : 0;
    }
    char *zeros = zeroed(total);
    system_replace_file(tally, zeros, total);
    free(zeros), free(path.data), free(survey.files.data), free(survey.paths.data);
}

static void add_to_tally(uint64_t blocks)
{
    struct text nothing = {0};
    char *tally = tally_path(), *zeros = zeroed(blocks);
    uint64_t total = 0;
    bool is_counted = !blocks || system_append_file(tally, zeros, blocks);
    system_read_file(tally, 0, &nothing, &total);
    if (!is_counted || total > settings.cache.limit / BLOCK)
        trim(tally);
    free(tally), free(zeros), free(nothing.data);
}

/* The checksum covers the key too, so an entry under the wrong file name counts as damaged. */
static struct digest checksum_of(const struct digest *key, const char *content, size_t size)
{
    struct hash hash = hash_begin();
    hash_bytes(&hash, key, sizeof *key);
    hash_bytes(&hash, content, size);
    return hash_end(hash);
}

bool folder_load(const struct digest *key, struct text *content)
{
    static atomic_bool was_used;
    struct text file = {0};
    struct digest checksum;
    char *path = path_of(key);
    bool ok = system_read_file(path, settings.cache.limit, &file, &(uint64_t){0}) == FILE_IS_READ &&
              file.size >= sizeof checksum;
    size_t size = ok ? file.size - sizeof checksum : 0;
    checksum = checksum_of(key, file.data, size);
    ok = ok && memcmp(&checksum, file.data + size, sizeof checksum) == 0;
    if (ok) {
        text_add_bytes(content, file.data, size);
        system_touch_file(path);
    }
    /* Check the size once in each process, since the limit may have been lowered. */
    if (!atomic_exchange(&was_used, true))
        add_to_tally(0);
    free(path), free(file.data);
    return ok;
}

bool folder_store(const struct digest *key, const struct text *content)
{
    const struct digest checksum = checksum_of(key, content->data, content->size);
    struct text file = {0};
    char *path = path_of(key);
    text_add_bytes(&file, content->data, content->size);
    text_add_bytes(&file, &checksum, sizeof checksum);
    bool ok = blocks_of(file.size) <= settings.cache.limit / BLOCK &&
              system_replace_file(path, file.data, file.size);
    if (ok)
        add_to_tally(blocks_of(file.size));
    free(path), free(file.data);
    return ok;
}
