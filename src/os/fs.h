/* Files and folders. Failures are ERR_DISK and name the path. */
#ifndef OS_FS_H
#define OS_FS_H

#include "base/stream.h"

#include <stdint.h>

enum fs_kind { FS_MISSING, FS_FILE, FS_FOLDER, FS_LINK, FS_OTHER };

/* fs_kind describes a link itself; fs_kind_followed describes its target. */
enum fs_kind fs_kind(const char *path);
enum fs_kind fs_kind_followed(const char *path);
uint64_t fs_size(const char *path);
uint64_t fs_changed_at(const char *path); /* when it was last written, in the system's own units */

/* Makes the path absolute, and resolves the links in the part of it that exists. */
char *fs_resolve(const char *path);
char *fs_link_target(const char *path); /* NULL if it is no link */

/* Whether this user could write in `folder`, creating it if need be. */
bool fs_can_write(const char *folder);
bool fs_can_change(const char *file);
/* Whether this user is sure to be able to write a library in `folder` and load it. The test leaves
 * no file behind. */
bool fs_holds_programs(const char *folder);
/* The mount point of the file system that holds `path`, if it is mounted noexec; else NULL. */
const char *fs_noexec_mount(const char *path);
/* The outermost of `folder` and its parents that other users cannot enter, or NULL. */
const char *fs_private_part(const char *folder);
/* The first component of `path` that exists but that this user may not read, or NULL. */
const char *fs_blocked_part(const char *path);
/* POSIX permission bits. Windows has none. */
unsigned fs_mode(const char *path);
bool fs_set_mode(const char *path, unsigned mode, struct err *e);
/* The first of `folder` and its parents that another user could tamper with, or NULL. */
const char *fs_unsafe_part(const char *folder);

/* Fails if `path` goes through a planted link: one whose owner is another user, and whose target is
 * not that user's. When we are root, the functions that change the disk check this themselves. But
 * resolving a path hides its links, so call this first. */
bool fs_has_no_planted_link(const char *path, struct err *e);

/* Whether a process holds an exclusive flock on the file. Windows has none. */
bool fs_has_exclusive_lock(const char *file);

/* Sorted names; empty if the folder cannot be read. */
struct strings fs_list(const char *folder);

bool fs_open(const char *path, struct stream **out, struct err *e);
bool fs_open_at(const char *path, uint64_t offset, struct stream **out, struct err *e);
bool fs_read(const char *path, struct buf *out, struct err *e);
char *fs_read_text(const char *path); /* NULL if it cannot be read */

bool fs_has_content(const char *path, const void *data, size_t size);
bool fs_same_content(const char *path, const char *other);

/* A read-only view of a whole file. */
struct fs_view {
    const unsigned char *data;
    size_t size;
};
bool fs_map(const char *path, struct fs_view *out);
void fs_unmap(struct fs_view *view);

/* A new file, written in pieces. fs_create fails if anything is at `path`, even a link. */
struct fs_output {
    const char *path;
    intptr_t handle;
};
bool fs_create(const char *path, bool executable, struct fs_output *out, struct err *e);
bool fs_put(struct fs_output *output, const void *data, size_t size, struct err *e);
bool fs_put_stream(struct fs_output *output, struct stream *stream, struct err *e);
/* Always closes the file. Returns `ok`, or false if closing fails. */
bool fs_finish(struct fs_output *output, bool ok, struct err *e);

/* These replace `path` atomically. */
bool fs_copy(const char *from, const char *path, bool executable, struct err *e);
bool fs_write(const char *path, const void *data, size_t size, struct err *e);
bool fs_link(const char *path, const char *target, struct err *e);

/* Gives the file at `existing` a second name, if the file system can. */
bool fs_hard_link(const char *path, const char *existing);

/* To replace `path` atomically, write to the temporary name that fs_fresh_sibling gives, and then
 * call fs_put_in_place. That renames the temporary file, or removes it if `ok` is false. */
const char *fs_fresh_sibling(const char *path);
bool fs_put_in_place(const char *temporary, const char *path, bool ok, struct err *e);
/* The temporary files for `path` that exist. Hold the lock that guards `path`: only then are they
 * sure to be left from killed runs, and not in use. */
struct strings fs_stale_siblings(const char *path);

/* Renames `folder` to `path`, and removes the folder that was there, if any. Programs see the old
 * or the new folder, each complete. Where the system cannot swap the two, they see neither for a
 * moment. */
bool fs_replace_tree(const char *folder, const char *path, struct err *e);
/* Makes `path` hold what `folder` holds, and removes `folder`. It replaces only the files that
 * differ, each in one step, so a program that has loaded the others is not disturbed. */
bool fs_update_tree(const char *folder, const char *path, struct err *e);
/* Renames a folder away and then removes it, so that no program sees it half removed. */
bool fs_retire_tree(const char *path, struct err *e);
#define FS_RETIRED ".retired-" /* prefixes the folder's name while it is being removed */

bool fs_append(const char *path, const char *text, struct err *e);
bool fs_rename(const char *from, const char *to, struct err *e);
bool fs_make_folders(const char *folder, struct err *e);
/* Removes `path` and all below it, without following links. A missing path is no error. */
bool fs_remove_tree(const char *path, struct err *e);
void fs_remove_if_empty(const char *folder);

/* Makes a temporary folder that only this user can enter, on a file system that allows programs.
 * Interrupts are held (os/interrupt.h) until fs_drop_scratch. */
bool fs_make_scratch(const char **out, struct err *e);
void fs_drop_scratch(const char *folder);

/* Makes `user` the owner of `path` and all below it, and takes write access from everyone else. */
bool fs_give_tree(const char *path, unsigned long user, struct err *e);

#endif
