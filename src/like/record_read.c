/* From a record's files to its kernels and findings. */
#include "like/record.h"

#include "base/map.h"
#include "base/path.h"
#include "base/text.h"
#include "os/fs.h"

#include <string.h>

enum { DEEPEST_NESTING = 50, MOST_REASONS = 3, MOST_CACHE_REASONS = 20 };

struct reading {
    struct map known;
    struct recorded_list by_type[ENTRY_REPLAY + 1];
    uint64_t launches;
    struct cache_counts cache;
};

/* Returns the next text and moves past it. The text may be cut short, or missing. */
static const char *take_text(const char **at, const char *end)
{
    size_t length = strnlen(*at, (size_t)(end - *at));
    const char *text = str_slice(*at, length);
    *at += length + (*at + length < end);
    return text;
}

static struct recorded *new_item(const struct record_entry *entry, const char *at, const char *end)
{
    const char *subject = take_text(&at, end), *message = take_text(&at, end);
    const char *heading = strchr(message, '\n') ? str_before(message, "\n") : "";
    bool is_outcome = entry->type == ENTRY_REPLAY && entry->kind < ONLY_GUARDED;
    return MEM_COPY((&(struct recorded){
        entry->type, KIND_NAMES[entry->kind < KIND_COUNT ? entry->kind : KIND_OTHER], subject,
        heading, str_trim(message + strlen(heading)), .accepted = entry->accepted,
        .is_vague = entry->is_vague, .excerpt = take_text(&at, end),
        .replay = is_outcome ? entry->kind : ONLY_GUARDED}));
}

static void take_entry(struct reading *reading, const struct record_entry *entry, const char *texts,
                       const char *end)
{
    if (!entry->count && entry->type != ENTRY_KERNEL)
        return;
    if (entry->type == ENTRY_CACHE) {
        if (entry->kind < CACHE_OUTCOMES)
            reading->cache.of[entry->kind] += entry->count;
        if (entry->kind == CACHE_BYPASS && reading->cache.reasons.count < MOST_CACHE_REASONS)
            str_list_once(&reading->cache.reasons, text_inert(take_text(&texts, end)));
        return;
    }
    const char *key =
        str_format("%d %d %llx", entry->type, entry->kind, (unsigned long long)entry->key);
    struct recorded *item = map_get(&reading->known, key);
    if (!item) {
        item = new_item(entry, texts, end);
        map_add(&reading->known, key, item);
        list_add(&reading->by_type[entry->type], item);
    }
    item->count += entry->count;
    reading->launches += entry->type == ENTRY_KERNEL ? entry->count : 0;
}

static void read_file(struct reading *reading, const char *path)
{
    struct buf bytes = {0};
    struct record_entry entry;
    if (fs_size(path) != RECORD_FILE_SIZE || !fs_read(path, &bytes, &(struct err){0}))
        bytes.size = 0;
    for (size_t at = 0; at + sizeof entry < bytes.size; at += entry.size) {
        memcpy(&entry, bytes.data + at, sizeof entry);
        if (entry.size <= sizeof entry || entry.size > bytes.size - at ||
            entry.type < ENTRY_KERNEL || entry.type > ENTRY_CACHE)
            break;
        take_entry(reading, &entry, bytes.data + at + sizeof entry, bytes.data + at + entry.size);
    }
    buf_release(&bytes);
}

static void add_folders(struct strings *folders, const char *folder, unsigned depth)
{
    struct strings names = fs_list(folder);
    list_add(folders, folder);
    LIST_EACH (const char, name, &names)
        if (depth < DEEPEST_NESTING && fs_kind(path_join(folder, name)) == FS_FOLDER)
            add_folders(folders, path_join(folder, name), depth + 1);
}

struct strings record_folders(const char *folder)
{
    struct strings folders = {0};
    add_folders(&folders, folder, 0);
    return folders;
}

static void rate_kernels(const struct reading *reading)
{
    struct map kernels = {0};
    LIST_EACH (const struct recorded, kernel, &reading->by_type[ENTRY_KERNEL])
        map_add(&kernels, kernel->subject, kernel);
    LIST_EACH (const struct recorded, replay, &reading->by_type[ENTRY_REPLAY]) {
        struct recorded *kernel = map_get(&kernels, replay->subject);
        if (!kernel || replay->replay > kernel->replay)
            continue;
        if (replay->replay < kernel->replay)
            kernel->reasons = (struct strings){0};
        kernel->replay = replay->replay;
        if (*replay->message && kernel->reasons.count < MOST_REASONS)
            str_list_once(&kernel->reasons, replay->message);
    }
}

/* `placed` has "KIND KERNEL" for each fault that has a place in the source. */
static bool is_replaced(const struct recorded *finding, const struct map *placed)
{
    bool is_crash = str_equal(finding->kind, KIND_NAMES[KIND_CRASH]);
    const char *kind = is_crash ? KIND_NAMES[KIND_OUT_OF_BOUNDS] : finding->kind;
    struct strings kernels = str_split(finding->is_vague ? finding->subject : NULL, " ");
    LIST_EACH (const char, kernel, &kernels)
        if (map_get(placed, str_format("%s %s", kind, kernel)) ||
            (is_crash && map_get(placed, str_format("%s %s", KIND_NAMES[KIND_MISALIGNED], kernel))))
            return true;
    return false;
}

static struct recorded_list findings_of(const struct reading *reading)
{
    struct recorded_list findings = {0};
    struct map placed = {0};
    LIST_EACH (const struct recorded, fault, &reading->by_type[ENTRY_FAULT])
        if (*fault->excerpt && !fault->is_vague)
            map_add(&placed, str_format("%s %s", fault->kind, fault->subject), fault);
    for (size_t type = ENTRY_FAULT; type >= ENTRY_WARNING; type--)
        LIST_EACH (struct recorded, finding, &reading->by_type[type])
            if (!is_replaced(finding, &placed))
                list_add(&findings, finding);
    return findings;
}

struct record record_read(const char *folder)
{
    struct reading reading = {0};
    struct strings folders = record_folders(folder);
    LIST_EACH (const char, each, &folders) {
        struct strings names = fs_list(each);
        LIST_EACH (const char, name, &names)
            if (str_ends(name, RECORD_SUFFIX) && fs_kind(path_join(each, name)) == FS_FILE)
                read_file(&reading, path_join(each, name));
    }
    rate_kernels(&reading);
    return (struct record){reading.by_type[ENTRY_KERNEL], findings_of(&reading), reading.launches,
                           reading.by_type[ENTRY_REPLAY].count, reading.cache};
}
