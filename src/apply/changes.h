/* Making changes to files and registry values. One that is in effect already costs nothing, and
 * needs no privilege. */
#ifndef APPLY_CHANGES_H
#define APPLY_CHANGES_H

#include "os/writer.h"
#include "store/change.h"

/* Unless `reversal` is NULL, appends to it the changes that undo these, even after a failure. To
 * undo, apply them from last to first. */
bool changes_apply(struct writer writer, const struct change_list *changes,
                   struct change_list *reversal, struct err *e);

bool change_apply(struct writer writer, const struct change *change, struct err *e);

/* Writes a file that the user has named, which may be a pipe or a device. */
bool changes_save(const char *path, const char *text, struct err *e);

#endif
