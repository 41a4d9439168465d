/* What the cache needs from the system. None of it may end or block the program, whatever is on the
 * disk. */
#ifndef GUEST_LAYER_CACHE_SYSTEM_FILES_H
#define GUEST_LAYER_CACHE_SYSTEM_FILES_H

#include "guest/layer/text.h"

enum file_state { FILE_IS_READ, FILE_IS_ABSENT, FILE_IS_UNREADABLE };

/* Appends at most `most` bytes of a plain file, and gives its whole `size`. A folder is absent. */
enum file_state system_read_file(const char *path, size_t most, struct text *out, uint64_t *size);
/* The file appears whole or not at all. It makes the folders that lead there. */
bool system_replace_file(const char *path, const void *bytes, size_t size);
/* Adds to a file that exists. Several processes may do so at once. */
bool system_append_file(const char *path, const void *bytes, size_t size);
void system_touch_file(const char *path);
bool system_remove_file(const char *path);

struct listed {
    const char *path, *name;
    bool is_folder;
    uint64_t size, changed_at; /* the time is in the system's own units */
};
/* Visits the plain files and the folders in a folder, and no link. */
void system_list(const char *folder, void (*visit)(const struct listed *, void *), void *context);

/* Both give a path to free, or NULL. */
char *system_real_path(const char *path);
/* A new folder in `parent` for this process and its forks. Those of processes that have ended go.
 */
char *system_make_own_folder(const char *parent);
/* Puts a link to a folder at `path`, in place of any folder. A link that is there stays. */
bool system_link_folder(const char *path, const char *folder);
/* Zeros that forks share with this process, or NULL. */
void *system_share_with_forks(size_t size);

/* Appends NAME=value and a NUL for each variable of the process. */
void system_add_variables(struct text *out);
/* Appends all that tells this CPU from one that needs other code. */
void system_describe_cpu(struct text *out);

#endif
