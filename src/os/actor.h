/* Changes to files, made by this process or, one small step at a time, through sudo.
 * A step that would change nothing is skipped, so a repeated install leaves no trace. */
#ifndef OS_ACTOR_H
#define OS_ACTOR_H

#include "base/err.h"

/* The hidden command that runs one step under sudo. */
#define ACTOR_COMMAND "privileged-step"

struct actor {
    bool sudo;
};

/* Whether sudo works with no password. It never prompts. */
bool actor_sudo_works(void);

/* Writing and linking create the parent folders. */
bool actor_write(struct actor actor, const char *path, const void *data, size_t size,
                 struct err *e);
bool actor_write_text(struct actor actor, const char *path, const char *text, struct err *e);
bool actor_link(struct actor actor, const char *path, const char *target, struct err *e);
bool actor_copy(struct actor actor, const char *from, const char *path, struct err *e);
bool actor_rename(struct actor actor, const char *from, const char *to, struct err *e);
bool actor_set_mode(struct actor actor, const char *path, unsigned mode, struct err *e);
bool actor_make_folders(struct actor actor, const char *folder, struct err *e);
bool actor_remove(struct actor actor, const char *path, struct err *e);
bool actor_remove_if_empty(struct actor actor, const char *folder, struct err *e);

/* As fs_retire_tree. */
bool actor_retire(struct actor actor, const char *folder, struct err *e);
/* Removes what a killed attempt to write `path` left beside it. Hold the lock that guards it. */
bool actor_tidy(struct actor actor, const char *path, struct err *e);

/* Makes a new, empty folder that this process can fill with no privilege. */
bool actor_lend(struct actor actor, const char *folder, struct err *e);
/* Takes a lent folder back and puts it in place, as fs_replace_tree does. */
bool actor_adopt(struct actor actor, const char *folder, const char *to, struct err *e);

/* Rebuilds the dynamic linker's cache. */
bool actor_refresh_libraries(struct actor actor, struct err *e);

/* The other side of sudo: `words` are a step's name and its two operands. */
bool actor_serve(const struct list *words, struct err *e);

#endif
