#include "store/kernels.h"

#include "os/library.h"
#include "os/thread.h"

#include <string.h>

enum { DEEPEST = 12, BLOCK = 4096 };
/* A file that is being written, or a lock that is held, does not stay as it is for so long. */
static const double SETTLING_SECONDS = 0.1;
enum { SETTLING_LOOKS = 5 };

/* What must stay or go as a whole. */
struct item {
    const char *path;
    uint64_t size, changed_at;
    bool is_in_use;
    const char *flaw; /* a file in it that is damaged or missing, or NULL */
};
LIST_TYPE(item_list, struct item);

/* A folder is an entry if it has a file with the first name of a pair. It then needs the second
 * too. */
static const char *const MARKS[][2] = {{"program.bc", NULL}, {"source.cl", "binary"},
                                       {"binary", "info"},   {"info", "binary"},
                                       {"0.bin", "0.src"},   {"0.src", "0.bin"}};

static bool is_damaged(const char *path)
{
    return fs_kind(path) != FS_FILE || fs_blocked_part(path) ||
           (kernel_file_is_known(path_name(path)) && !library_is_whole_in_cache(path));
}

static void measure(const char *path, int depth, struct item *item)
{
    if (fs_kind(path) == FS_FOLDER && depth < DEEPEST) {
        struct strings names = fs_list(path);
        LIST_EACH (const char, name, &names)
            measure(path_join(path, name), depth + 1, item);
        return;
    }
    uint64_t changed_at = fs_changed_at(path);
    item->size += (fs_size(path) + BLOCK - 1) / BLOCK * BLOCK;
    item->changed_at = changed_at > item->changed_at ? changed_at : item->changed_at;
    if (!item->flaw && is_damaged(path) && fs_kind(path) != FS_MISSING)
        item->flaw = path;
}

static void find_items(const char *path, int depth, const char *slot, struct item_list *items)
{
    struct item item = {path, .is_in_use = slot && path_within(path, slot)};
    bool is_item = fs_kind(path) != FS_FOLDER || depth == DEEPEST;
    struct strings names = is_item ? (struct strings){0} : fs_list(path);
    for (size_t i = 0; depth > 1 && i < COUNT(MARKS); i++) {
        bool has = str_listed(&names, MARKS[i][0]);
        if (has && MARKS[i][1] && !str_listed(&names, MARKS[i][1]))
            item.flaw = path_join(path, MARKS[i][1]);
        is_item |= has;
    }
    if (is_item) {
        measure(path, depth, &item);
        list_add(items, MEM_COPY(&item));
        return;
    }
    LIST_EACH (const char, name, &names)
        /* A database's journal goes with it. */
        if (!strstr(name, ".sqlite-"))
            find_items(path_join(path, name), depth + 1, slot, items);
}

/* Another job may be writing to the same folder. */
static void spare_what_changes(const struct item_list *items)
{
    for (int look = 0, suspects = 1; suspects && look <= SETTLING_LOOKS; look++) {
        suspects = 0;
        if (look)
            thread_sleep(SETTLING_SECONDS);
        LIST_EACH (struct item, item, items) {
            struct item now = {0};
            if (item->flaw && look)
                measure(item->path, 0, &now);
            if (item->flaw && look &&
                (now.changed_at != item->changed_at || !is_damaged(item->flaw)))
                item->flaw = NULL;
            suspects += item->flaw != NULL;
        }
    }
}

static bool drop(const char *folder, const struct item *item, struct err *e)
{
    struct strings journals =
        str_split(str_ends(item->path, ".sqlite") ? "-wal -shm -journal" : NULL, " ");
    LIST_EACH (const char, suffix, &journals)
        fs_remove_tree(str_format("%s%s", item->path, suffix), e);
    if (!fs_remove_tree(item->path, e) && fs_kind(item->path) != FS_MISSING)
        return false;
    /* A running program may be about to use a folder of its slot. */
    for (const char *up = path_parent(item->path);
         !item->flaw && !item->is_in_use && !str_equal(up, folder); up = path_parent(up))
        fs_remove_if_empty(up);
    return true;
}

static int most_wanted_first(const void *a, const void *b)
{
    const struct item *x = *(struct item *const *)a, *y = *(struct item *const *)b;
    return x->is_in_use != y->is_in_use
               ? y->is_in_use - x->is_in_use
               : (x->changed_at < y->changed_at) - (x->changed_at > y->changed_at);
}

bool kernels_tidy(const char *folder, struct tidying *tidying, struct err *e)
{
    struct item_list items = {0};
    if (fs_kind(folder) == FS_FOLDER)
        find_items(folder, 0, tidying->slot, &items);
    spare_what_changes(&items);
    list_sort(&items, most_wanted_first);
    LIST_EACH (const struct item, item, &items) {
        if (item->flaw && !drop(folder, item, e))
            return false;
        if (item->flaw)
            tidying->damaged++;
        else if (tidying->limit && tidying->size + item->size > tidying->limit &&
                 drop(folder, item, &(struct err){0}))
            tidying->evicted++;
        else
            tidying->size += item->size;
    }
    return true;
}
