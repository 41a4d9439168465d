/* Works out, from a root's view, the files that the root must hold and the variables that point at
 * them. */
#ifndef PLAN_ROOT_FILES_H
#define PLAN_ROOT_FILES_H

#include "state/view.h"

struct root_files {
    struct change_list changes;
    struct strings variables; /* "NAME=value" for each variable that a job should set */
    bool merges;              /* the root has a merged folder */
};

/* The files go to the root `to`. That is the view's own root, unless we cannot write there. */
struct root_files root_files_for(const struct state *state, const struct view *view,
                                 const struct root *to);

/* Two parts of root_files_for. root_files_merge returns the folder for OCL_ICD_VENDORS. */
const char *root_files_merge(const struct state *state, const struct view *view,
                             const struct root *to, struct root_files *out);
void root_files_level_zero(const struct machine *machine, const struct wiring *wiring,
                           const struct wired *main_driver, const struct root *to,
                           struct root_files *out);

#endif
