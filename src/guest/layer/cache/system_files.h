/* What the cache needs from the operating system. None of these functions may end or block the
 * program, whatever is on the disk. */
#ifndef GUEST_LAYER_CACHE_SYSTEM_FILES_H
#define GUEST_LAYER_CACHE_SYSTEM_FILES_H

#include "guest/layer/text.h"

enum file_state { FILE_IS_READ, FILE_IS_ABSENT, FILE_IS_UNREADABLE };

/* Appends at most `most` bytes of a regular file, and sets `size` to the file's full size. A folder
 * counts as absent. */
enum file_state system_read_file(const char *path, size_t most, struct text *out, uint64_t *size);
/* Writes a file atomically, and creates any missing parent folders. */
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
/* Visits the regular files and the subfolders of a folder. It skips links. */
void system_list(const char *folder, void (*visit)(const struct listed *, void *), void *context);

/* This and the next return a path that the caller frees, or NULL. */
char *system_real_path(const char *path);
/* Makes a new folder in `parent` for this process and its forks. It also removes the folders of
 * processes that have ended. */
char *system_make_own_folder(const char *parent);
/* Makes `path` a link to `folder`. A folder at `path` is replaced, but an existing link stays. */
bool system_link_folder(const char *path, const char *folder);
/* Returns zeroed memory that this process shares with its forks, or NULL. */
void *system_share_with_forks(size_t size);

/* Appends NAME=value and a NUL for each variable of the process. */
void system_add_variables(struct text *out);
/* Appends a description of the CPU, which differs between CPUs that need different code. */
void system_describe_cpu(struct text *out);

#endif
