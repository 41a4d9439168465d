/* `list`: what is installed. */
#ifndef APP_LIST_H
#define APP_LIST_H

#include "app/app.h"

struct listed_tree {
    const struct receipt *receipt;
    const char *scope; /* "system", "job", or NULL if it is not wired */
};
LIST_TYPE(listed_tree_list, const struct listed_tree);

/* Warns of a receipt that cannot be read, and leaves its tree out. */
bool app_list(const struct app *app, struct listed_tree_list *out, struct err *e);

#endif
