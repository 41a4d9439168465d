/* Repairs: changes to files and registry values that are not ours. Each is recorded in a root
 * before it is made, and undone only while it is still as we left it. This file only reads the
 * record; apply/repairs.h makes and undoes repairs. */
#ifndef STORE_REPAIRS_H
#define STORE_REPAIRS_H

#include "catalog/catalog.h"
#include "store/change.h"

/* When a repair replaces an .icd file, the original is kept with this suffix. */
#define REPAIR_ASIDE ".before-ocl-setup"

struct repair {
    enum {
        REPAIR_WRITE,   /* `path` is an .icd file or the hook, and `value` its text */
        REPAIR_OPEN_UP, /* let all users read `path` */
        REPAIR_LINK,    /* `path`, which is missing or a copy, becomes a link to the name `value` */
        REPAIR_SAVE_VALUE, /* save the registry value of driver `path`, before wiring replaces it */
        REPAIR_VARIABLE,   /* from now on `env` also gives `value`, which is "NAME=value" */
    } kind;
    const char *path, *value;
};
LIST_TYPE(repair_list, const struct repair);

/* One entry of the record. `before` is NULL if nothing was there. */
struct repair_record {
    const char *kind, *path, *value, *before;
};
LIST_TYPE(repair_record_list, const struct repair_record);

const char *repairs_path(const char *root);

/* Whether the record is empty, zeroed or cut short. The repairs that it listed can then not be
 * undone. */
bool repairs_are_lost(const char *root);

/* A record that is missing or lost gives an empty list. */
bool repairs_read(const char *root, struct repair_record_list *out, struct err *e);
const char *repairs_text(const struct repair_record_list *records);

/* "NAME=value" for each variable that a repair has set. */
struct strings repairs_variables(const struct catalog *catalog,
                                 const struct repair_record_list *records);

/* Adds the changes that would undo a repair, given what is on the disk now. */
void repairs_reverse(const struct repair_record *record, struct change_list *changes);

#endif
