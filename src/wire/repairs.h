/* Changes to files and registry values that are not ours. Each is recorded in a root before it is
 * made, and undone only while it is still as we left it. None writes into an existing file, which
 * may be a hard link into a package cache. Hold the root's lock. */
#ifndef WIRE_REPAIRS_H
#define WIRE_REPAIRS_H

#include "catalog/catalog.h"
#include "store/store.h"
#include "wire/plan.h"

struct repairer {
    struct store store;
    bool may_sudo;
    bool dry_run;
    struct change_list changes; /* what was done */
};

bool repairs_can_write(const struct repairer *repairer, const char *path);

/* Writes an .icd file or the hook. An .icd file that is there already is kept beside it. */
bool repairs_write(struct repairer *repairer, const char *path, const char *text, struct err *e);
/* Lets all users read a file or folder. */
bool repairs_open_up(struct repairer *repairer, const char *path, struct err *e);
/* Makes `path` a link to a file in its own folder. It must be missing, or a copy of that file. */
bool repairs_link(struct repairer *repairer, const char *path, const char *target, struct err *e);
/* Saves the registry value of a driver, which wiring is about to replace. */
bool repairs_save_value(struct repairer *repairer, const char *library, struct err *e);
/* "NAME=value", for `env` to give from now on. */
bool repairs_set_variable(struct repairer *repairer, const char *variable, struct err *e);

bool repairs_exist(const char *root);
struct strings repairs_variables(const struct catalog *catalog, const char *root);
/* How many there are, and undoing all but the first `keep`. */
int repairs_count(const char *root);
bool repairs_undo(struct repairer *repairer, int keep, struct err *e);

#endif
