/* Changes to files, made by this process or, one small step at a time, through sudo.
 * A step that would change nothing is skipped, so a repeated install leaves no trace. */
#ifndef OS_WRITER_H
#define OS_WRITER_H

#include "base/err.h"

/* The hidden command that runs one step under sudo. */
#define WRITER_COMMAND "privileged-step"

struct writer {
    bool sudo;
};

/* Whether sudo works with no password. It never prompts. */
bool writer_sudo_works(void);

/* Writing and linking create the parent folders. */
bool writer_write(struct writer writer, const char *path, const void *data, size_t size,
                  struct err *e);
bool writer_write_text(struct writer writer, const char *path, const char *text, struct err *e);
bool writer_link(struct writer writer, const char *path, const char *target, struct err *e);
bool writer_copy(struct writer writer, const char *from, const char *path, struct err *e);
bool writer_rename(struct writer writer, const char *from, const char *to, struct err *e);
bool writer_set_mode(struct writer writer, const char *path, unsigned mode, struct err *e);
bool writer_make_folders(struct writer writer, const char *folder, struct err *e);
bool writer_remove(struct writer writer, const char *path, struct err *e);
bool writer_remove_if_empty(struct writer writer, const char *folder, struct err *e);

/* As fs_retire_tree. */
bool writer_retire(struct writer writer, const char *folder, struct err *e);
/* Removes what a killed attempt to write `path` left beside it. Hold the lock that guards it. */
bool writer_tidy(struct writer writer, const char *path, struct err *e);

/* Makes a stage: a new, empty folder that this process can fill with no privilege. */
bool writer_make_stage(struct writer writer, const char *folder, struct err *e);
/* These move a filled stage to `to`, as fs_replace_tree and fs_update_tree do. Through sudo, root
 * becomes its owner first. */
bool writer_publish_stage(struct writer writer, const char *folder, const char *to, struct err *e);
bool writer_update_from_stage(struct writer writer, const char *folder, const char *to,
                              struct err *e);

/* Rebuilds the dynamic linker's cache. */
bool writer_refresh_libraries(struct writer writer, struct err *e);

/* Runs one step in the process that sudo started. `words` are the step's name and its two
 * operands. */
bool writer_serve(const struct strings *words, struct err *e);

#endif
