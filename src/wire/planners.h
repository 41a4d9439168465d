/* The parts of plan.c. All are built everywhere. */
#ifndef WIRE_PLANNERS_H
#define WIRE_PLANNERS_H

#include "wire/plan.h"

struct change *plan_add(struct change_list *changes, int kind, const char *path,
                        const char *content);
void plan_add_record(struct change_list *changes, const char *path, const struct wiring *wiring);

/* Removes what the record says that we created, innermost first. */
void plan_forget_folders(struct change_list *changes, int kind, struct wiring *record);

struct change_list plan_unix_system(const struct wiring *before, const struct wiring *after);
/* Both leave the record to their caller. */
void plan_unix_root(const char *root, const struct wiring *wiring, const struct wiring *system,
                    struct change_list *changes, struct strings *variables);
void plan_windows_root(const struct wiring *wiring, struct strings *variables);

void plan_level_zero(const char *root, const struct wiring *wiring, struct change_list *changes,
                     struct strings *variables);

/* Whether the loader in System32 is the copy that this wiring put there. */
bool plan_windows_owns_loader(const struct wiring *system);

#endif
