#include "report/checkout.h"

#include "base/path.h"
#include "os/fs.h"

#include <string.h>

enum { MOST_ENTRIES = 200000, MOST_BYTES = 200000000, LARGEST_FILE = 4000000 };

/* Files of these types only quote sources, or are binary. */
#define NO_SOURCES ".md .rst .log .xml .html .patch .diff .orig .rej .bak .pyc .o .a .so .png .jpg"
/* A generated folder has one of GENERATED_NAMES, or contains one of GENERATED_MARKS. */
#define GENERATED_NAMES "build _build dist node_modules site-packages __pycache__"
#define GENERATED_MARKS "pyvenv.cfg conda-meta CMakeCache.txt CACHEDIR.TAG"

static const char *git_top(const char *start)
{
    for (const char *folder = start;; folder = path_parent(folder)) {
        if (fs_kind(path_join(folder, ".git")) != FS_MISSING)
            return folder;
        if (str_equal(folder, path_parent(folder)))
            return start;
    }
}

/* In a worktree or a submodule, .git is a file that names the folder. */
static const char *index_path(const char *top)
{
    const char *git = path_join(top, ".git");
    const char *text = fs_kind(git) == FS_FILE ? fs_read_text(git) : NULL;
    if (text && str_starts(text, "gitdir: ")) {
        const char *named = str_trim(text + strlen("gitdir: "));
        git = *named == '.' ? path_join(top, named) : named;
    }
    return path_join(git, "index");
}

static bool is_generated(const char *folder, const struct strings *names)
{
    struct strings usual = str_split(GENERATED_NAMES, " "), marks = str_split(GENERATED_MARKS, " ");
    LIST_EACH (const char, mark, &marks)
        if (str_listed(names, mark))
            return true;
    return *path_name(folder) == '.' || str_listed(&usual, path_name(folder));
}

/* Lists the files below `folders`, and appends subfolders to that list as it goes. Unless `aside`
 * is NULL, generated folders go there instead of being listed. */
static struct strings list_files(struct checkout *checkout, struct strings *folders,
                                 struct strings *aside)
{
    struct strings files = {0}, skipped = str_split(NO_SOURCES, " ");
    for (size_t i = 0; i < folders->count && checkout->entries_left; i++) {
        const char *folder = folders->items[i], *whole = path_join(checkout->top, folder);
        struct strings names = fs_list(whole);
        if (aside && *folder && is_generated(folder, &names)) {
            list_add(aside, folder);
            continue;
        }
        for (size_t k = 0; k < names.count && checkout->entries_left; k++) {
            const char *name = names.items[k], *path = *folder ? path_join(folder, name) : name;
            enum fs_kind kind = fs_kind(path_join(whole, name));
            checkout->entries_left--;
            if (kind == FS_FOLDER && !str_equal(name, ".git"))
                list_add(folders, path);
            else if (kind == FS_FILE && !str_ends(name, "~") &&
                     !str_listed(&skipped, strrchr(name, '.')))
                list_add(&files, path);
        }
    }
    return files;
}

struct checkout checkout_open(const char *workspace)
{
    bool has_workspace = workspace && fs_kind_followed(workspace) == FS_FOLDER;
    struct checkout checkout = {has_workspace ? fs_resolve(workspace) : git_top(fs_resolve(".")),
                                .entries_left = MOST_ENTRIES, .bytes_left = MOST_BYTES};
    struct strings folders = {0};
    const char *index = index_path(checkout.top);
    list_add(&folders, "");
    checkout.own = list_files(&checkout, &folders, &checkout.generated);
    if (fs_kind(index) != FS_FILE || !fs_read(index, &checkout.index, &(struct err){0}))
        checkout.index.size = 0;
    return checkout;
}

void checkout_close(struct checkout *checkout)
{
    buf_release(&checkout->index);
}

struct strings checkout_list_generated(struct checkout *checkout)
{
    return list_files(checkout, &checkout->generated, NULL);
}

bool checkout_read(struct checkout *checkout, const char *path, struct buf *out)
{
    const char *whole = path_join(checkout->top, path);
    uint64_t size = fs_size(whole);
    if (!size || size > LARGEST_FILE || size > checkout->bytes_left)
        return false;
    checkout->bytes_left -= size;
    return fs_read(whole, out, &(struct err){0}) && out->size && !memchr(out->data, 0, out->size);
}

/* Searches the index for an entry's bytes: the low byte of the path's length, the path, and a
 * NUL. */
bool checkout_tracks(const struct checkout *checkout, const char *path)
{
    size_t length = strlen(path);
    char *entry = str_format(" %s", path);
    *entry = (char)length;
    return checkout->index.size &&
           bytes_find(checkout->index.data, checkout->index.size, entry, length + 2);
}
