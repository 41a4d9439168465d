/* A receipt says that a tree is complete, and what is in it. It is written last. */
#ifndef STORE_RECEIPT_H
#define STORE_RECEIPT_H

#include "catalog/release.h"

/* An empty file that marks an add-on's tree as ours, as its .icd file marks a runtime's. */
#define ADDON_MARK ".ocl-setup-addon"

struct receipt {
    struct release release;
    const char *root;
    const char *tree; /* ROOT/runtimes/ID, unless `diverted` */
    bool diverted;    /* the tree is outside the root, since it cannot work below the root's path */
    struct tree_file_list files; /* as unpacked */
};
LIST_TYPE(receipt_list, const struct receipt);

const char *receipt_path(const char *root, const char *id);
const char *receipt_usual_tree(const char *root, const char *id);

/* Whether `tree` has the form of a path that we divert this id to. Only then may we remove it. */
bool receipt_may_divert_to(const char *id, const char *tree);

const char *receipt_text(const struct receipt *receipt);
bool receipt_read(const char *root, const char *id, struct receipt *out, struct err *e);

/* For a dry run: lists the files that unpacking would give, as far as they are known. */
void receipt_foresee(struct receipt *receipt);

/* The ids, such as "pocl-7.1", that have a receipt in `root`. */
struct strings receipt_ids(const char *root);

/* The path within the tree of the derived or unpacked file that matches, or NULL. */
const char *receipt_find(const struct receipt *receipt, const char *pattern);
const char *receipt_find_unpacked(const struct receipt *receipt, const char *pattern);

/* Absolute paths. The loader is NULL if the packages brought none. */
const char *receipt_library(const struct receipt *receipt);
const char *receipt_loader(const struct receipt *receipt);
/* A folder whose one .icd file names this runtime. */
const char *receipt_vendors(const struct receipt *receipt);

/* Whether a folder is a tree of ours, with or without a receipt. */
bool is_runtime_tree(const char *folder);

/* "ocl-setup-intel.icd" */
const char *icd_file_name(const char *runtime);

#endif
